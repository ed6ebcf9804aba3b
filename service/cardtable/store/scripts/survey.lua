#!lua flags=allow-oom
-- Puts a fencing token in each fence that has no higher one, then reads claims and lists.
local index, claims = KEYS[1], KEYS[2]
local token, life, claim_count = unpack(ARGV, 1, 3)

-- SET with GET reads a fence, and needs no command that an older Redis user lacks.
local highest = token
for at = 3, #KEYS do
  local found = redis.call('SET', KEYS[at], token, 'NX', 'GET', 'PX', life)
  if found and found < token then
    redis.call('SET', KEYS[at], token, 'PX', life)
  elseif found and found > highest then
    highest = found
  end
end

local claimed_by = false
for at = 4, 3 + claim_count do
  claimed_by = claimed_by or redis.call('HGET', claims, ARGV[at])
end

local lists = {}
for at = 4 + claim_count, #ARGV, 2 do
  local from, to = '[' .. ARGV[at], '(' .. ARGV[at] .. '\255'
  lists[#lists + 1] = redis.call('ZRANGEBYLEX', index, from, to, 'LIMIT', 0, ARGV[at + 1])
end
return {highest, claimed_by, lists}
