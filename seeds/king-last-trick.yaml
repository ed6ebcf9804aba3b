description: The last trick of a full match, with one card still to be played.
game: king
earlier: 19
moves: [trump spades, play on 51]
expect:
  table:
    status: playing
    dealNumber: 20
    nextCommitment: ""
    king: {trick: [{}, {}, {}], penaltiesLeft: [0, 0, 0, 0], trumpsLeft: [0, 0, 0, 0]}
