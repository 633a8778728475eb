#include "reports/render/junit.h"

#include <fmt/format.h>

#include <map>
#include <pugixml.hpp>
#include <sstream>

#include "reports/render/phrases.h"
#include "reports/render/text.h"

// Only what Jenkins's junit-10.xsd allows is written: it is the strictest of the readers.
namespace assay::reports {
namespace {

/// XML 1.0 cannot hold most control characters, even as references.
void set_attribute(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name) = printable(value).c_str();
}

pugi::xml_node add_test_suite(pugi::xml_node root, std::string_view name, const Report& report) {
  pugi::xml_node suite = root.append_child("testsuite");
  set_attribute(suite, "name", name);
  if (!report.started.empty()) set_attribute(suite, "timestamp", report.started);
  return suite;
}

pugi::xml_node add_test_case(pugi::xml_node suite, std::string_view name, double seconds) {
  pugi::xml_node test = suite.append_child("testcase");
  test.append_attribute("classname") = suite.attribute("name").value();
  set_attribute(test, "name", name);
  set_attribute(test, "time", fmt::format("{:.6f}", seconds));
  return test;
}

/// GitLab shows only the body, and others lead with the message, so the body repeats it.
void add_outcome(pugi::xml_node test, const char* element, std::string_view type,
                 std::string_view message, const std::string& body) {
  pugi::xml_node outcome = test.append_child(element);
  set_attribute(outcome, "type", type);
  set_attribute(outcome, "message", message.substr(0, message.find('\n')));
  outcome.text() = body.c_str();
}

void add_result(pugi::xml_node suite, const Result& result) {
  const pugi::xml_node test =
      add_test_case(suite, result.case_name, static_cast<double>(result.time_ns.value_or(0)) / 1e9);
  if (result.status == Status::kPass) return;
  const bool is_verdict = result.status <= Status::kUnsupported;
  const char* element = result.is_acceptable() ? "skipped" : is_verdict ? "failure" : "error";
  add_outcome(test, element, to_string(result.status),
              result.expected ? "as expected: " + *result.expected : result.message,
              describe_result(result, ""));
}

void add_properties(pugi::xml_node suite, const Report& report, std::string_view backend_name,
                    std::string_view oracle) {
  pugi::xml_node properties = suite.append_child("properties");
  const auto add = [&](const char* name, std::string_view value) {
    if (value.empty()) return;
    const pugi::xml_node property = properties.append_child("property");
    set_attribute(property, "name", name);
    set_attribute(property, "value", value);
  };
  add("assay_version", report.assay_version);
  for (const Backend& backend : report.backends) {
    if (backend.name != backend_name) continue;
    add("backend_version", backend.version);
    add("backend_traits", describe_traits(backend));
  }
  add("oracle", oracle);
}

/// What turns a run red though no result does.
void add_faults_of_the_run(pugi::xml_node root, const Report& report) {
  if (report.complete && report.stale_expectations.empty()) return;
  const pugi::xml_node suite = add_test_suite(root, "assay", report);
  if (!report.complete) {
    const std::string why = "the run was interrupted";
    add_outcome(add_test_case(suite, "the run is complete", 0), "error", "incomplete", why, why);
  }
  for (const std::string& entry : report.stale_expectations) {
    add_outcome(add_test_case(suite, entry, 0), "failure", "stale", entry, printable(entry));
  }
}

struct JunitTotals {
  void add(pugi::xml_node test) {
    ++tests;
    failures += !test.child("failure").empty();
    errors += !test.child("error").empty();
    skipped += !test.child("skipped").empty();
    seconds += test.attribute("time").as_double();
  }

  void write(pugi::xml_node node) const {
    node.append_attribute("tests") = tests;
    node.append_attribute("failures") = failures;
    node.append_attribute("errors") = errors;
    set_attribute(node, "time", fmt::format("{:.3f}", seconds));
  }

  int tests = 0;
  int failures = 0;
  int errors = 0;
  int skipped = 0;
  double seconds = 0;
};

void add_totals(pugi::xml_node root) {
  JunitTotals overall;
  for (pugi::xml_node suite : root.children()) {
    JunitTotals totals;
    for (const pugi::xml_node test : suite.children("testcase")) {
      totals.add(test);
      overall.add(test);
    }
    totals.write(suite);
    suite.append_attribute("skipped") = totals.skipped;  // The root may not have this one.
  }
  overall.write(root);
}

}  // namespace

std::string render_junit(const Report& report) {
  pugi::xml_document document;
  const pugi::xml_node root = document.append_child("testsuites");
  set_attribute(root, "name", "assay");
  auto oracles = report.oracles();
  std::map<std::pair<std::string_view, std::string_view>, pugi::xml_node> suites;
  for (const Result& result : report.results) {
    pugi::xml_node& suite = suites[{result.backend, result.suite}];
    if (suite.empty()) {
      // Jenkins takes what is before the dot as a package, and so groups by backend.
      suite = add_test_suite(root, result.backend + "." + result.suite, report);
      add_properties(suite, report, result.backend, oracles[result.suite]);
    }
    add_result(suite, result);
  }
  add_faults_of_the_run(root, report);
  add_totals(root);
  std::ostringstream file;
  document.save(file, "  ");
  return file.str();
}

}  // namespace assay::reports
