description: A player who has declared three penalties has only trumps left.
game: king
earlier: [0 declares no-king, 0 declares no-queens, 0 declares no-boys]
firstSeat: 0
expect:
  legal: {0: [trump clubs, trump diamonds, trump hearts, trump spades]}
  refused: {no-tricks: CONTRACT_NOT_AVAILABLE}
  table:
    king: {penaltiesLeft: [0, 3, 3, 3]}
