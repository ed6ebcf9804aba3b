// This program plays two deals of King against three bots. Start a server with `make run`, and put
// the API key that it prints in CARDTABLE_API_KEY.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"cardtable"
	pb "cardtable/gen/cardtable/v1"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	server := os.Getenv("CARDTABLE_SERVER")
	if server == "" {
		server = "http://127.0.0.1:50051"
	}
	conn, err := cardtable.Dial(server)
	if err != nil {
		return err
	}
	defer conn.Close()

	// Your back end holds the API key. It opens tables and hands out tokens.
	portal := cardtable.NewClient(conn, cardtable.Secret(os.Getenv("CARDTABLE_API_KEY")))
	bot := &pb.SeatAssignment{Bot: pb.Bot_BOT_STEADY.Enum()}
	created, err := portal.CreateTable(ctx, &pb.CreateTableRequest{
		Game:      pb.Game_GAME_KING,
		DealCount: proto.Int32(2),
		Seats:     []*pb.SeatAssignment{{PlayerId: "ada"}, bot, bot, bot},
		Timing:    &pb.Timing{BotDelay: durationpb.New(0), AutoDeal: durationpb.New(0)},
	})
	if err != nil {
		return err
	}
	fmt.Println("Table", created.Table.Id)

	// A player's app holds only a token. There, this function would ask your back end for one.
	ada := cardtable.NewClient(conn, cardtable.Tokens(func(ctx context.Context) (string, error) {
		issued, err := portal.IssueToken(ctx, &pb.IssueTokenRequest{PlayerId: "ada"})
		return issued.GetToken(), err
	}))
	// A broken connection needs nothing from you: calls are repeated, and a watch resumes.
	ada.OnRetry = func(failure *cardtable.Error) { fmt.Println("Trying again after", failure.Reason) }

	// Each deal has a watch of its own, to show how a program that was stopped takes up a match.
	for table := created.Table; ; {
		if table, err = playDeal(ctx, ada, table); err != nil {
			return err
		}
		if table.Result != nil {
			fmt.Println("Final scores:", table.Result.Scores)
			return nil
		}
		fmt.Println("Resuming after event", table.Version)
	}
}

// playDeal follows the table from where it was last seen, until one more deal is over.
func playDeal(ctx context.Context, ada *cardtable.Client, seen *pb.Table) (*pb.Table, error) {
	watch := ada.Follow(ctx, seen.Id, seen.Cursor)
	defer watch.Close()
	for {
		update, err := watch.Next()
		if err != nil {
			return nil, err
		}
		for _, event := range update.Events {
			if moved := event.GetMoved(); moved != nil {
				fmt.Printf("Event %d: seat %d, %v %v\n", event.Version, moved.Seat, moved.Move.Kind, moved.Move.Cards)
			}
		}
		table := update.Table
		if table.Result != nil || len(table.DealResults) > len(seen.DealResults) {
			return table, nil
		}
		if moves := table.GetYou().GetLegalMoves(); len(moves) > 0 {
			// STALE_TURN means that a later update is on its way.
			if err := ada.Move(ctx, table, moves[0]); err != nil && cardtable.Reason(err) != "STALE_TURN" {
				return nil, err
			}
		}
	}
}
