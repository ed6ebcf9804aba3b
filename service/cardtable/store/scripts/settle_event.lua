#!lua flags=allow-oom
-- As settle_webhook.lua, for store/webhooks/event_outbox.py. Returns the count of dropped webhooks, once.
local due, ages, contents = unpack(KEYS)
local name, id, retry_time, attempts = unpack(ARGV)

-- With another id, the name has passed to the table's next turn, which is still to be sent.
local current = redis.call('HGET', contents, name .. ' id')
if current == id and retry_time then
  redis.call('HSET', contents, name .. ' attempts', attempts)
  redis.call('ZADD', due, retry_time, name)
elseif current == id or not current then
  redis.call('ZREM', due, name)
  redis.call('ZREM', ages, name)
  redis.call('HDEL', contents, name, name .. ' id', name .. ' time', name .. ' attempts')
end

local dropped = redis.call('HGET', contents, 'dropped')
if dropped then
  redis.call('HDEL', contents, 'dropped')
end
return tonumber(dropped or 0)
