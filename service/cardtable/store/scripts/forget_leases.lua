#!lua flags=allow-oom
-- Removes what leases.lua keeps for a table. If the table lives on, a worker's lease prevents it.
local leases, checks = unpack(KEYS)
local id, size, is_over = ARGV[1], tonumber(ARGV[2]), ARGV[3] == '1'

if not is_over then
  for _, member in ipairs(redis.call('ZRANGEBYSCORE', leases, '-inf', '+inf')) do
    if #member > size then
      return 0
    end
  end
end
redis.call('UNLINK', leases)
redis.call('ZREM', checks, id)
return 1
