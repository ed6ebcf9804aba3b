"""What the tests share: real servers, one caller for both protocols, and ways to play.

A test that needs no settings of its own uses the shared Redis and its two replicas. `portal` is an
API key at the first replica, and a test that takes it runs twice: over REST and over gRPC.

    from tests.support.errors import refused
    from tests.support.tables import KING, new_table

    def test_a_card(portal, replicas):
        table = new_table(portal, KING)              # Four people; no clock, window or bot delay.
        table.deal("2C", "3C", firstSeat=0)          # Stacked; the other cards are filled in.
        table.call(0, "DeclareContract", contract="CONTRACT_NO_TRICKS")
        with refused("NOT_YOUR_TURN"):
            table.play(1, "3C")
        bob = portal.with_token("bob").at(replicas[1])
        with bob.watch(table.id) as watch:           # Returns once `watch.first` has come.
            table.play(0, "2C")
            assert watch.next()["events"][0]["moved"]["seat"] == 0
        assert bob.call("GetTable", tableId=table.id)["table"]["toAct"] == 1
        table.play_deal()                            # Or `play_out()`, to the end of the match.

A test that has its own settings, or harms a server, starts its own with `servers` (or
`module_servers`), which stops them afterwards. A setting is named without `CARDTABLE_`.

    def test_an_outage(servers):
        redis = servers.redis()
        proxy = servers.proxy(redis)                 # .delay, .drop_reply(), .cut(), .mend()
        replica = servers.replica(proxy, IDLE_LIMIT="2s")
        portal = replica.caller("grpc")              # .http_url, .grpc_address, .logs()
        redis.kill()                                 # Also .start(), .stop(), .pause(), .resume()
        wait_until(lambda: not replica.is_ready())

`servers.process([...])` runs any other program with the same clean-up; see also `free_port`,
`require_program` and `wait_until`. With CARDTABLE_TESTS_NO_SKIP=1, a skip is a failure.
"""
