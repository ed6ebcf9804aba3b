#!lua flags=allow-oom
-- Records an attempt to deliver a webhook: with a time, when to try again; without, that it is over.
local outbox, webhook = unpack(KEYS)
local id, retry_time, attempts = unpack(ARGV)

if retry_time and redis.call('EXISTS', webhook) == 1 then
  redis.call('HSET', webhook, 'attempts', attempts)
  redis.call('ZADD', outbox, retry_time, id)
else
  redis.call('ZREM', outbox, id)
  redis.call('DEL', webhook)
end
return 1
