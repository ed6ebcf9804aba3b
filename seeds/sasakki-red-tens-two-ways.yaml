description: On a single ten, the red tens are the red pig if played, and a pair if they interrupt.
game: sasakki
firstSeat: 0
hands:
  0: 10S
  1: 10H 10D
moves: [10S]
expect:
  allowed: [play 10H 10D, interrupt 10H 10D]
