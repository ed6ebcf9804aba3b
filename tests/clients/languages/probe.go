// Does with the Go client what each line of its input says. probes.py describes the lines.
package main

import (
	"bufio"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"cardtable"
	pb "cardtable/gen/cardtable/v1"
)

func main() {
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		var failure *cardtable.Error
		if err := obey(strings.Split(lines.Text(), "\t")); errors.As(err, &failure) {
			fmt.Printf("error\t%s\t%s\t%s\n", cardtable.Reason(err), failure.Metadata["field"], failure.RequestID)
		} else {
			must(0, err)
			fmt.Println("done")
		}
	}
}

func obey(words []string) error {
	conn, err := cardtable.Dial(words[0])
	if err != nil {
		return err
	}
	defer conn.Close()
	secrets := strings.Split(string(must(hex.DecodeString(words[1]))), ",")
	credential := cardtable.Secret(secrets[0])
	if len(secrets) > 1 {
		credential = cardtable.Tokens(func(context.Context) (string, error) {
			next := secrets[0]
			if secrets = secrets[1:]; next == "fail" {
				return "", errors.New("the back end is down")
			}
			return next, nil
		})
	}
	client := cardtable.NewClient(conn, credential)
	client.Timeout = time.Duration(must(strconv.Atoi(words[3]))) * time.Millisecond
	client.Silence = time.Duration(must(strconv.Atoi(words[4]))) * time.Millisecond
	if words[2] != "-" {
		client = client.ActAs(words[2])
	}
	ctx := context.Background()
	switch command, first, second := words[5], words[6], words[7]; command {
	case "call":
		method := reflect.ValueOf(client).MethodByName(first)
		request := parse(second, reflect.New(method.Type().In(1).Elem()).Interface().(proto.Message))
		results := method.Call([]reflect.Value{reflect.ValueOf(ctx), reflect.ValueOf(request)})
		if !results[1].IsNil() {
			return results[1].Interface().(error)
		}
		show(results[0].Interface().(proto.Message))
		return nil
	case "move":
		return client.Move(ctx, parse(first, &pb.Table{}), parse(second, &pb.Move{}))
	default:
		watch := client.Follow(ctx, first, second)
		defer watch.Close()
		for {
			update, err := watch.Next()
			if err == io.EOF {
				return nil
			} else if err != nil {
				return err
			}
			show(update)
			update.Table.Reset() // What a caller does to its copy must not matter.
			if command == "close" {
				go watch.Close()
			}
		}
	}
}

func parse[M proto.Message](text string, message M) M {
	return must(message, proto.Unmarshal(must(hex.DecodeString(text)), message))
}

func show(message proto.Message) {
	fmt.Printf("message\t%x\n", must(proto.Marshal(message)))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
