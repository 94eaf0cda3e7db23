-- Every operation on a Valkey or Redis store; the server runs each without interruption.
-- ARGV is the operation, the time in microseconds, the size limit, then the operation's arguments.
--
-- Keys, after the prefix:
--   secret              string
--   result:OWNER:HANDLE hash: meta, length, chunks, the text under t0, t1..., levels under l:KEY
--   results:OWNER       sorted set of handles, by last use
--   shelf:OWNER:NAME    hash of entries
--   order:OWNER:NAME    sorted set of their keys, by when they were first set
--   used, weights       sorted set and hash of all that the limits apply to, by `item`
--   totals              hash: bytes, results, entries, and the `sequence` behind `order`

-- A later format takes another prefix, so that two versions can share a server.
local PREFIX = 'foldout:1:'
local USED, WEIGHTS, TOTALS = PREFIX .. 'used', PREFIX .. 'weights', PREFIX .. 'totals'
local UPLOAD_SECONDS, BATCH = 60, 200

local call = redis.call
local now, max_bytes = ARGV[2], tonumber(ARGV[3])
-- Most operations start with an owner and the name of a result or shelf; REST is what follows.
local owner, name, REST = ARGV[4], ARGV[5], 6

local function key(kind, of, called)
  return PREFIX .. kind .. ':' .. #of .. ':' .. of .. (called and ':' .. called or '')
end

local function item(...)
  return cjson.encode({ ... })
end

local function total(field)
  return tonumber(call('HGET', TOTALS, field)) or 0
end

local function track(kind, id, weight)
  call('ZADD', USED, now, id)
  call('HSET', WEIGHTS, id, weight)
  call('HINCRBY', TOTALS, 'bytes', weight)
  call('HINCRBY', TOTALS, kind, 1)
end

local function untrack(kind, id)
  local weight = call('HGET', WEIGHTS, id)
  call('ZREM', USED, id)
  if weight then
    call('HDEL', WEIGHTS, id)
    call('HINCRBY', TOTALS, 'bytes', '-' .. weight)
    call('HINCRBY', TOTALS, kind, -1)
  end
end

local function remove_result(of, handle)
  call('UNLINK', key('result', of, handle))
  call('ZREM', key('results', of), handle)
  untrack('results', item(of, handle))
end

local function remove_entry(of, shelf, entry)
  call('HDEL', key('shelf', of, shelf), entry)
  call('ZREM', key('order', of, shelf), entry)
  untrack('entries', item(of, shelf, entry))
end

local function evict(id)
  local parts = cjson.decode(id)
  if parts[3] then remove_entry(unpack(parts)) else remove_result(unpack(parts)) end
end

-- One result may be larger than the limit, and its reader must still find it: `spare` keeps the last.
local function oldest(spare)
  local first, second = unpack(call('ZRANGE', USED, 0, 1))
  if first and spare and total('results') == 1 and not cjson.decode(first)[3] then return second end
  return first
end

local function shrink_to(bytes, spare)
  while total('bytes') > bytes do
    local id = oldest(spare)
    if not id then break end
    evict(id)
  end
end

local operations = {}

function operations.probe()
  return call('HINCRBY', TOTALS, 'sequence', 1)
end

function operations.secret()
  local secret = call('GET', PREFIX .. 'secret')
  if secret then return secret end
  call('SET', PREFIX .. 'secret', ARGV[4])
  return ARGV[4]
end

function operations.touch()
  if call('EXISTS', key('result', owner, name)) == 0 then return 0 end
  -- A server that is full or read-only can still be read.
  redis.pcall('ZADD', USED, 'XX', now, item(owner, name))
  redis.pcall('ZADD', key('results', owner), now, name)
  return 1
end

-- Text arrives in pieces, under a key that expires if the sender dies.
function operations.upload()
  local upload = PREFIX .. 'upload:' .. ARGV[4]
  call('HSET', upload, 't' .. ARGV[5], ARGV[6])
  return call('EXPIRE', upload, UPLOAD_SECONDS)
end

function operations.commit()
  local upload, chunks, length, weight, meta = unpack(ARGV, REST)
  upload = PREFIX .. 'upload:' .. upload
  if operations.touch() == 1 then return call('UNLINK', upload) end
  if call('HLEN', upload) ~= tonumber(chunks) then return redis.error_reply('ERR part of an upload was lost') end
  call('HSET', upload, 'meta', meta, 'length', length, 'chunks', chunks)
  -- The server's own eviction may have left its bookkeeping behind.
  remove_result(owner, name)
  shrink_to(max_bytes - weight)
  call('PERSIST', upload)
  call('RENAME', upload, key('result', owner, name))
  call('ZADD', key('results', owner), now, name)
  track('results', item(owner, name), weight)
  return 1
end

function operations.head()
  return operations.touch() == 1 and call('HMGET', key('result', owner, name), 'meta', 'length', 'chunks')
end

function operations.chunk()
  return call('HGET', key('result', owner, name), 't' .. ARGV[REST])
end

function operations.results()
  local found = {}
  local recent = call('ZREVRANGEBYSCORE', key('results', owner), '+inf', '-inf', 'WITHSCORES', 'LIMIT', 0, ARGV[5])
  for i = 1, #recent, 2 do
    local length = call('HGET', key('result', owner, recent[i]), 'length')
    if length then found[#found + 1] = { recent[i], length, tonumber(recent[i + 1]) } end
  end
  return found
end

function operations.levels()
  local result, levels = key('result', owner, name), {}
  for _, field in ipairs(call('HKEYS', result)) do
    if field:sub(1, 2) == 'l:' then levels[#levels + 1] = { field:sub(3), call('HGET', result, field) } end
  end
  return levels
end

function operations.claim_levels()
  local result, earlier = key('result', owner, name), {}
  if call('EXISTS', result) == 0 then return earlier end
  for i = REST, #ARGV, 3 do
    local level, ours, weight = unpack(ARGV, i, i + 2)
    local stored = call('HGET', result, 'l:' .. level)
    if not stored then
      call('HSET', result, 'l:' .. level, ours)
      call('HINCRBY', WEIGHTS, item(owner, name), weight)
      call('HINCRBY', TOTALS, 'bytes', weight)
    elseif stored ~= ours then
      earlier[#earlier + 1] = { level, stored }
    end
  end
  return earlier
end

function operations.set()
  local limited, incoming = ARGV[REST] == 'usual', 0
  for i = REST + 3, #ARGV, 3 do incoming = incoming + ARGV[i] end
  if limited then shrink_to(max_bytes - incoming, true) end
  for i = REST + 1, #ARGV, 3 do
    local entry, value, weight = unpack(ARGV, i, i + 2)
    call('HSET', key('shelf', owner, name), entry, value)
    call('ZADD', key('order', owner, name), 'NX', call('HINCRBY', TOTALS, 'sequence', 1), entry)
    untrack('entries', item(owner, name, entry))
    if limited then track('entries', item(owner, name, entry), weight) end
  end
  return 1
end

function operations.get()
  local values = {}
  for i = REST, #ARGV do
    values[#values + 1] = call('HGET', key('shelf', owner, name), ARGV[i])
    redis.pcall('ZADD', USED, 'XX', now, item(owner, name, ARGV[i]))
  end
  return values
end

function operations.list()
  local entries = {}
  for _, entry in ipairs(call('ZRANGE', key('order', owner, name), 0, -1)) do
    local value = call('HGET', key('shelf', owner, name), entry)
    if value then entries[#entries + 1] = { entry, value } end
  end
  return entries
end

function operations.remove()
  for i = REST, #ARGV do remove_entry(owner, name, ARGV[i]) end
  return 1
end

function operations.clear()
  local entries = call('HKEYS', key('shelf', owner, name))
  for _, entry in ipairs(entries) do remove_entry(owner, name, entry) end
  return #entries
end

function operations.held()
  return { total('results'), total('entries'), total('bytes') }
end

function operations.evict_some()
  local before = operations.held()
  for _ = 1, BATCH do
    local id = call('ZRANGEBYSCORE', USED, '-inf', '(' .. ARGV[4], 'LIMIT', 0, 1)[1]
    id = id or total('bytes') > max_bytes and oldest(true)
    if not id then break end
    evict(id)
  end
  local after = operations.held()
  return { before[1] - after[1], before[2] - after[2], before[3] - after[3] }
end

return operations[ARGV[1]]()
