package cardtable

import (
	"context"

	"google.golang.org/protobuf/proto"

	pb "cardtable/gen/cardtable/v1"
)

// Move makes one of table.You.LegalMoves. If the game has moved on from that table, it fails with
// STALE_TURN and changes nothing.
func (c *Client) Move(ctx context.Context, table *pb.Table, move *pb.Move) (err error) {
	// A move out of turn stays legal while others pass, so it is tied to the deal.
	id, turn, deal := table.GetId(), proto.Int32(table.GetTurnNumber()), proto.Int32(table.GetDealNumber())
	switch move.GetKind() {
	case pb.MoveKind_MOVE_KIND_DECLARE_CONTRACT:
		_, err = c.DeclareContract(ctx, &pb.DeclareContractRequest{TableId: id, TurnNumber: turn, Contract: move.Contract, TrumpSuit: move.TrumpSuit})
	case pb.MoveKind_MOVE_KIND_PLAY:
		_, err = c.Play(ctx, &pb.PlayRequest{TableId: id, TurnNumber: turn, Cards: move.Cards})
	case pb.MoveKind_MOVE_KIND_PASS:
		_, err = c.Pass(ctx, &pb.PassRequest{TableId: id, TurnNumber: turn})
	case pb.MoveKind_MOVE_KIND_CLAIM_REDEAL:
		_, err = c.ClaimRedeal(ctx, &pb.ClaimRedealRequest{TableId: id, TurnNumber: turn})
	case pb.MoveKind_MOVE_KIND_INTERRUPT:
		_, err = c.Interrupt(ctx, &pb.InterruptRequest{TableId: id, DealNumber: deal, Cards: move.Cards})
	case pb.MoveKind_MOVE_KIND_REVEAL:
		_, err = c.Reveal(ctx, &pb.RevealRequest{TableId: id, DealNumber: deal})
	default:
		err = invalid("move", "This client has no call for that kind of move")
	}
	return err
}
