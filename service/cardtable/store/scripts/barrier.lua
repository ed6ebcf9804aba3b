#!lua flags=allow-oom
-- WAIT covers only what came before this connection's last write. This write makes it cover
-- everything that the connection has read, too.
redis.call('SET', KEYS[1], '')
return redis.call('DEL', KEYS[1])
