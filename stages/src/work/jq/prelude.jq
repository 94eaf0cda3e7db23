# What jq has and jaq lacks. The environment is empty on purpose.
def env: {};
def IN(values): . as $x | any(values; . == $x);
def IN(source; values): any(source == values; .);
def INDEX(rows; key): reduce rows as $row ({}; .[$row | key | tostring] = $row);
def INDEX(key): INDEX(.[]; key);
def leaf_paths: paths(scalars);
def @csv: map(if isstring then "\"" + (split("\"") | join("\"\"")) + "\"" elif . == null then "" else tostring end) | join(",");
def @tsv:
  def escape($from; $to): split($from) | join($to);
  map(if . == null then "" else tostring | escape("\\"; "\\\\") | escape("\t"; "\\t") | escape("\n"; "\\n") | escape("\r"; "\\r") end)
  | join("\t");
