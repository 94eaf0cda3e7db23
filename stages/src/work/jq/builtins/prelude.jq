# Builtins that jaq lacks, or answers in another way than jq.

def have_decnum: true;
def have_literal_numbers: true;
def debug: .;
def debug(messages): ([messages] | empty), .;
def stderr: .;
def halt_error: error;
def halt_error($status): error;

# Streams
def _count($n): if $n < 0 then error("A count must not be negative") else $n end;
def _limit($n; f): limit($n; f);
def _skip($n; f): skip($n; f);
def limit($n; f): _limit(_count($n); f);
def skip($n; f): _skip(_count($n) | floor; f);
def nth($n; f): first(skip($n; f));
def nth($n): .[$n];
def _range($from; $to; $step): range($from; $to; $step);
def range($from; $to; $step): if $step == 0 then empty else _range($from; $to; $step) end;
def range($from; $to):
  if [$from, $to] | all(type == "number") then _range($from; $to; 1) else error("Range bounds must be numeric") end;
def range($to): range(0; $to);

# Paths
def _getpath($path): getpath($path);
def getpath($path): if $path | type == "array" then _getpath($path) else error("Path must be specified as an array") end;
def del(f): delpaths([path(f)]);
def paths(f): path(.. | select(f)) | select(. != []);
def leaf_paths: paths(scalars);
def pick(f): reduce path_value(f) as [$path, $value] (null; setpath($path; $value));
def walk(f):
  def inside: (if type == "array" then map(inside) elif type == "object" then .[] |= inside end) | f;
  inside;
def tostream:
  def events($path):
    if (type == "array" or type == "object") and length > 0
    then keys_unsorted as $keys | ($keys[] as $key | .[$key] | events($path + [$key])), [$path + $keys[-1:]]
    else [$path, .] end;
  events([]);
def fromstream(events):
  foreach events as $event ([null, false];
    (if .[1] then null else .[0] end) as $value
    | $event[0] as $path
    | if $event | length == 2
      then [($value | setpath($path; $event[1])), $path == []]
      else [$value, ($path | length == 1)] end;
    select(.[1])[0]);
def truncate_stream(events): . as $depth | null | events | select(.[0] | length > $depth) | .[0] |= .[$depth:];

# Arrays and objects
def from_entries:
  reduce .[] as $entry ({};
    . + ($entry | {(.key // .Key // .name // .Name): .[if has("value") then "value" else "Value" end]}));
def with_entries(f): [to_entries[] | f] | from_entries;
def _reverse: reverse;
def reverse: if type == "array" then _reverse elif length == 0 then [] else .[0] end;
def _flatten($depth): .[] | if type == "array" and $depth != 0 then _flatten($depth - 1) end;
def flatten: [_flatten(-1)];
def flatten($depth): if $depth < 0 then error("flatten depth must not be negative") else [_flatten($depth)] end;
def transpose: . as $rows | [range([.[] | length] | max // 0) | . as $column | $rows | map(.[$column])];
def combinations: if length == 0 then [] else .[0][] as $first | .[1:] | combinations | [$first] + . end;
def combinations($n): . as $items | [range($n) | $items] | combinations;
def IN(values): . as $x | any(values; . == $x);
def IN(source; values): any(source == values; .);
def INDEX(rows; key): reduce rows as $row ({}; .[$row | key | tostring] = $row);
def INDEX(key): INDEX(.[]; key);
def JOIN($index; rows; key): rows | [., $index[key]];
def JOIN($index; rows; key; combine): JOIN($index; rows; key) | combine;
def JOIN($index; key): [JOIN($index; .[]; key)];

# Strings
def trimstr($affix): ltrimstr($affix) | rtrimstr($affix);
def @sh:
  [if type == "array" then .[] end
   | if type == "string" then "'\(escape_sh)'"
     elif type == "array" or type == "object" then error("\(type) (\(tojson)) can not be escaped for shell")
     else tojson end]
  | join(" ");
def format($name):
  if $name == "text" then @text elif $name == "json" then @json elif $name == "csv" then @csv
  elif $name == "tsv" then @tsv elif $name == "html" then @html elif $name == "sh" then @sh
  elif $name == "uri" then @uri elif $name == "urid" then @urid
  elif $name == "base64" then @base64 elif $name == "base64d" then @base64d
  else error("\($name) is not a valid format") end;

# Regular expressions. With one argument, that may be `[pattern, flags]`.
def _pattern_and_flags($given): $given | if type == "array" then . else [.] end;
def test(pattern; $flags): _test(pattern; $flags);
def test($given): _pattern_and_flags($given) as [$pattern, $flags] | _test($pattern; $flags);
def match(pattern; $flags): _matches(pattern; $flags)[];
def match($given): _pattern_and_flags($given) as [$pattern, $flags] | match($pattern; $flags);
def _named_groups: [.captures[] | select(.name) | {key: .name, value: .string}] | from_entries;
def capture(pattern; flags): match(pattern; flags) | _named_groups;
def capture($given): match($given) | _named_groups;
def scan($pattern; $flags): match($pattern; $flags + "g") | if .captures == [] then .string else [.captures[].string] end;
def scan($pattern): scan($pattern; null);
def split($pattern; $flags): _split($pattern; $flags + "g");
def splits($pattern; $flags): split($pattern; $flags)[];
def splits($pattern): splits($pattern; null);
def sub($pattern; replacement; $flags): _sub($pattern; $flags; replacement);
def sub($pattern; replacement): _sub($pattern; null; replacement);
def gsub($pattern; replacement; $flags): _sub($pattern; $flags + "g"; replacement);
def gsub($pattern; replacement): _sub($pattern; "g"; replacement);

# Numbers and dates
def _significand: significand;
def significand: _significand + 0;
def scalb($x; $exponent): if $exponent == ($exponent | floor) then ldexp($x; $exponent) else nan end;
def gamma: lgamma;
def lgamma_r: [lgamma, (if tgamma < 0 then -1 else 1 end)];
def todateiso8601: strftime("%Y-%m-%dT%H:%M:%SZ");
def todate: todateiso8601;
