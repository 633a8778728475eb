"""The messages of assay_worker.proto, declared here so that no protoc is needed.

A test holds them to that file.
"""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

# Each field is "TYPE NAME", and they are numbered from 1. TYPE[] is repeated.
_MESSAGES = {
    "Hello": """string name, string version, string isa, bool emulated, string[] declares,
        string[] formats, string host, string scope, bool sends_pulses""",
    "Tensor": "int32 dtype, int64[] shape, bytes elements, bytes[] strings",
    "Job": """bytes graph_def, bytes[] feeds, Tensor[] inputs, bytes[] fetches, int32 threads,
        int64 size_limit, string format, bytes model""",
    "Request": """Job job, int32 runs, bool omit_outputs, bool profile, bool without_backend,
        int32 pulse_ms""",
    "StepTime": "bytes name, bytes op, int64 time_ns",
    "Reply": """int32 status, bytes message, Tensor[] outputs, int64 time_ns, int64 cpu_time_ns,
        int64 compile_time_ns, int64 fallback_nodes, int64 peak_memory_bytes, StepTime[] steps,
        int32[] fallback_operators""",
}

OK, FAILED, UNSUPPORTED, OVERWROTE_INPUT, WORKING = range(1, 6)


def _declare_messages() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="assay_worker.proto", syntax="proto3")
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for number, (kind, name) in enumerate(map(str.split, fields.split(",")), start=1):
            field = message.field.add(name=name, number=number)
            element = kind.removesuffix("[]")
            field.label = field.LABEL_OPTIONAL if element == kind else field.LABEL_REPEATED
            if element in _MESSAGES:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{element}"
            else:
                field.type = field.Type.Value(f"TYPE_{element.upper()}")
    return message_factory.GetMessages([file], descriptor_pool.DescriptorPool())


_classes = _declare_messages()
Hello, Request, Reply = _classes["Hello"], _classes["Request"], _classes["Reply"]
