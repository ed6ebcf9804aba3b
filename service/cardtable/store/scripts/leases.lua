#!lua
-- Records which players one worker has streams for at a table, and returns what all have recorded.
-- A member of `leases` is a player and a worker, scored by its last renewal, or a player alone,
-- scored by when a stream of theirs last closed. A player is a digest of fixed size.
local leases, checks = unpack(KEYS)
local id, worker, size = ARGV[1], ARGV[2], tonumber(ARGV[3])
local now, life = tonumber(ARGV[4]), tonumber(ARGV[5])
local doubt, pause = tonumber(ARGV[6]), tonumber(ARGV[7])

-- The seated players follow, each with whether this worker has a stream of theirs.
local here = {}
for at = 8, #ARGV, 2 do
  here[ARGV[at]] = ARGV[at + 1] == '1'
end

local open, closed, check = {}, {}, nil
local function hold(player, time)
  open[player] = true
  check = math.min(check or time + life, time + life)
end
local function close(player, time)
  if here[player] ~= nil then
    closed[player] = math.max(closed[player] or time, time)
  end
end

local kept, dropped = redis.call('ZRANGEBYSCORE', leases, '-inf', '+inf', 'WITHSCORES'), {}
for at = 1, #kept, 2 do
  local member, time = kept[at], tonumber(kept[at + 1])
  local player, holder = member:sub(1, size), member:sub(size + 1)
  if time > now + 2 * doubt then -- The clock has stepped back.
    time = now + doubt
    redis.call('ZADD', leases, time, member)
  end
  if holder == '' then
    close(player, time)
    if here[player] == nil then
      dropped[#dropped + 1] = member
    end
  elseif holder == worker then
    if not here[player] then
      close(player, now)
      dropped[#dropped + 1] = member
    end
  elseif time + life <= now then
    -- An outage or a step of the clock looks the same as a death, so its worker has time to object.
    close(player, now + doubt)
    dropped[#dropped + 1] = member
  else
    hold(player, time)
  end
end

for player, has_stream in pairs(here) do
  if has_stream then
    redis.call('ZADD', leases, now, player .. worker)
    hold(player, now)
  end
end
local reply = {}
for player, time in pairs(closed) do
  redis.call('ZADD', leases, time, player)
  if not open[player] then
    reply[#reply + 1] = {player, time}
  end
end
for player in pairs(open) do
  reply[#reply + 1] = {player}
end
for _, member in ipairs(dropped) do
  redis.call('ZREM', leases, member)
end
redis.call('ZADD', checks, check or now + pause, id)
return reply
