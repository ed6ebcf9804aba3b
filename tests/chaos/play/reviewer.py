"""A portal that asks for a finished deal's replay, through whatever fault is going on."""


async def review(match):
    """Only at a table where nothing may be undone."""
    crowd, path = match.crowd, f"/v1/tables/{match.table_id}"
    events = (await crowd.call(f"{path}/events?dealNumber=1&pageSize=1000"))["events"]
    if not events:
        return  # The director closed the table before its first deal.
    replay = await crowd.call(f"{path}/deals/1/replay")
    moves = [event["moved"] for event in events if "moved" in event]
    if [step["moved"] for step in replay["steps"]] != moves:
        crowd.surprise(match.table_id, "a replay's moves are not those of the log")
    for before, step in zip([replay, *replay["steps"]], replay["steps"], strict=False):
        hand = before["hands"][step["moved"]["seat"]]["cards"]
        if not set(step.get("suggestion", {}).get("cards", ())) <= set(hand):
            crowd.surprise(match.table_id, "a replay suggests a card that the mover did not hold")
    crowd.reviewed += 1
