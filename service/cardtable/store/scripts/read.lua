#!lua flags=no-writes
-- Reads a table, a receipt and part of the log, all as of one moment.
local table_key, log = unpack(KEYS)
local known_revision, receipt_id, first, last = unpack(ARGV)

local current = redis.call('HMGET', table_key, 'revision', receipt_id)
local state = current[1] ~= known_revision and redis.call('HGET', table_key, 'state')
local entries = first and redis.call('LRANGE', log, first, last) or {}
local packed_receipts = receipt_id ~= '' and not current[2]
  and redis.call('HGET', table_key, 'receipts')
local packed_log = first and not entries[1] and redis.call('HGET', table_key, 'log')
return {current[1], state, current[2], entries, packed_receipts or '', packed_log or ''}
