#!lua
-- Stores one change to a table, or nothing. Scripts do not roll back, so every check comes first.
-- With the line above, a Redis that is out of memory refuses the script before it starts.
local table_key, log, timers, format_record, index, claims, unpacked, outbox, webhook =
  unpack(KEYS)
local id, expected, revision, state, due, receipt_id, receipt, channel, own_channel, notice_head,
  format, extras_size = unpack(ARGV, 1, 12)

-- The rarer parts of a commit come as pairs of a name and a value. The log's entries follow them.
local first_entry = 13 + extras_size
local extra = {}
for at = 13, first_entry - 1, 2 do
  extra[ARGV[at]] = ARGV[at + 1]
end

-- The receipt comes before the revision, or a commit sent twice would conflict with itself.
local current = redis.call('HMGET', table_key, 'revision', receipt_id)
if extra.claim then
  local claimed_by = redis.call('HGET', claims, extra.claim)
  if claimed_by then
    return {'claimed', claimed_by}
  end
end
if current[2] or (current[1] or '') ~= expected then
  return {'found', current[1], redis.call('HGET', table_key, 'state'), current[2]}
end
if (redis.call('HGET', format_record, 'writable') or '0') ~= format then
  return {'format'}
end
if extra.fences then
  -- They are the last keys. SET with GET reads one, as in survey.lua.
  for at = #KEYS - extra.fences + 1, #KEYS do
    if redis.call('SET', KEYS[at], '0', 'NX', 'GET', 'PX', 1) ~= extra.token then
      return {'found', false, false, false}
    end
  end
end
if extra.vacant then
  local from, to = '[' .. extra.vacant, '(' .. extra.vacant .. '\255'
  if redis.call('ZRANGEBYLEX', index, from, to, 'LIMIT', 0, 1)[1] then
    return {'found', false, false, false}
  end
end
-- Packing changes the log's form, and not the revision.
if extra.packed_log and (extra.packed_log == '') ~= (redis.call('EXISTS', log) == 1) then
  return {'found', current[1], redis.call('HGET', table_key, 'state'), false}
end

if extra.packed_log == '' then
  -- These writes come first, since an older Redis user may not be allowed them.
  for name, entry in pairs(extra) do
    local place = name:match('^entry (%d+)$')
    if place then
      redis.call('LSET', log, place, entry)
    end
  end
elseif extra.packed_log then
  redis.call('HSET', table_key, 'log', extra.packed_log)
end
if ARGV[first_entry] then
  redis.call('RPUSH', log, unpack(ARGV, first_entry))
end
redis.call('HSET', table_key, 'revision', revision, 'state', state, receipt_id, receipt)
redis.call('ZADD', timers, due, id)

-- The table's hash lists its index entries and claims, so that they can be removed with it.
if extra.index then
  local size = tonumber(extra.entry_size)
  local old, new = redis.call('HGET', table_key, 'index') or '', {}
  -- Adding comes first. An index that emptied could not be made again in a slot that is migrating.
  for at = 1, #extra.index, size do
    local entry = extra.index:sub(at, at + size - 1)
    new[entry] = true
    redis.call('ZADD', index, 0, entry)
  end
  for at = 1, #old, size do
    local entry = old:sub(at, at + size - 1)
    if not new[entry] then
      redis.call('ZREM', index, entry)
    end
  end
  redis.call('HSET', table_key, 'index', extra.index)
end
if extra.claim then
  redis.call('HSET', claims, extra.claim, id)
  local earlier = redis.call('HGET', table_key, 'claims') or ''
  redis.call('HSET', table_key, 'claims', earlier .. extra.claim)
end
if extra.end_time then
  redis.call('ZADD', unpacked, extra.end_time, id)
end
if extra.webhook then
  redis.call('HSET', webhook, 'body', extra.webhook, 'time', extra.webhook_time)
  redis.call('ZADD', outbox, extra.webhook_time, id)
end
if extra.event_keys then
  -- store/webhooks/event_outbox.py describes these keys.
  local queue, ages, contents = unpack(KEYS, tonumber(extra.event_keys))
  local time = extra.event_time
  local function remove(name)
    redis.call('ZREM', queue, name)
    redis.call('ZREM', ages, name)
    redis.call('HDEL', contents, name, name .. ' id', name .. ' time', name .. ' attempts')
  end
  if extra.withdraws_turn == '1' then
    remove(id)
  end
  for at = 1, tonumber(extra.added) do
    local name = extra['name ' .. at]
    redis.call('HSET', contents, name, extra['body ' .. at],
      name .. ' id', extra['id ' .. at], name .. ' time', time)
    redis.call('ZADD', queue, time, name)
    redis.call('ZADD', ages, '-' .. time, name)
  end
  -- Only a few at a time, or a lowered limit would make one move pay for all the excess.
  for _, name in ipairs(redis.call('ZRANGEBYSCORE', ages, '-inf', '+inf', 'LIMIT', extra.most, 8)) do
    remove(name)
    redis.call('HSET', contents, 'dropped', (redis.call('HGET', contents, 'dropped') or 0) + 1)
  end
end

-- The committing replica tells its own watchers. It listens on both channels and the others on
-- one, so equal counts mean that nobody else is listening.
local counts = redis.pcall('PUBSUB', 'SHARDNUMSUB', channel, own_channel)
if counts.err or counts[2] > counts[4] then
  local notice = {}
  if notice_head ~= '' then
    notice[1] = notice_head .. struct.pack('>I4', #state) .. state
    for at = first_entry, #ARGV do
      notice[#notice + 1] = struct.pack('>I4', #ARGV[at]) .. ARGV[at]
    end
  end
  redis.pcall('SPUBLISH', channel, table.concat(notice))
end
return 1
