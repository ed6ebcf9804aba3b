#!lua flags=allow-oom
-- Takes what is due from each sorted set by moving it ahead. Other replicas then leave it alone,
-- and it comes up again if this one dies. Times below zero are left for store/probe.py.
local due_by, lease_end, most = unpack(ARGV)

local taken = {}
for at, key in ipairs(KEYS) do
  taken[at] = redis.call('ZRANGEBYSCORE', key, 0, due_by, 'LIMIT', 0, most)
  for _, member in ipairs(taken[at]) do
    redis.call('ZADD', key, lease_end, member)
  end
end
return taken
