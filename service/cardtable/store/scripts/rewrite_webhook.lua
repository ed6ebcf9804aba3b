#!lua flags=allow-oom
-- Replaces the body of a webhook that is still pending, unless another call has changed it.
local field, old, new = unpack(ARGV)

if redis.call('HGET', KEYS[1], field) ~= old then
  return 0
end
redis.call('HSET', KEYS[1], field, new)
return 1
