# Reads objdump's listing of one AArch64 function. Prints the loop with the most of the instruction
# `multiply` among those that have no other branch.

$1 ~ /^[0-9a-f]+:$/ {
  line_at[$1] = ++lines
  text[lines] = $0
  sub(/^[^\t]*\t/, "", text[lines])
  products_up_to[lines] = products += ($2 == multiply)
  if ($2 !~ /^(b|b\..*|cbn?z|tbn?z|ret)$/) next

  start = line_at[$3 ":"]
  if (start > last_branch && products - products_up_to[start - 1] > most) {
    most = products - products_up_to[start - 1]
    first = start
    last = lines
    text[lines] = $2 " loop"
  }
  last_branch = lines
}

END {
  if (!most) exit 1
  print "loop:"
  for (i = first; i <= last; i++) print text[i]
}
