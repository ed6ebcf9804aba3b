description: In a shortMatch, a player who has declared two penalties has only one trump contract left.
game: king
kingRules: {shortMatch: true}
earlier: [0 declares no-king, 0 declares no-queens]
firstSeat: 0
expect:
  legal: {0: [trump clubs, trump diamonds, trump hearts, trump spades]}
  refused: {no-tricks: CONTRACT_NOT_AVAILABLE}
  table:
    dealCount: 12
    king: {penaltiesLeft: [0, 2, 2, 2], trumpsLeft: [1, 1, 1, 1]}
