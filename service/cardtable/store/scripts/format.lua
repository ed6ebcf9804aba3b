#!lua flags=allow-oom
-- Reads a shard's format record, after a step that can only move it forwards.
local record, timers = unpack(KEYS)
local step, format = ARGV[1], tonumber(ARGV[2])

local has_tables = redis.call('ZRANGEBYSCORE', timers, 0, '+inf', 'LIMIT', 0, 1)[1] ~= nil
local stored = redis.call('HMGET', record, 'writable', 'migrated')
local was_writable, was_migrated = tonumber(stored[1]) or 0, tonumber(stored[2]) or 0
local writable, migrated = was_writable, was_migrated

-- Only the release of format 1 stores tables without a record.
if writable == 0 and has_tables then
  writable, migrated = 1, 1
elseif writable == 0 and (step == 'start' or step == 'raise') then
  writable, migrated = format, format
end
if step == 'raise' then
  writable = math.max(writable, format)
elseif step == 'finish' and writable == format then
  migrated = format
end

if writable ~= was_writable or migrated ~= was_migrated then
  redis.call('HSET', record, 'writable', writable, 'migrated', migrated)
end
return {writable, migrated}
