package cardtable

import (
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "cardtable/gen/cardtable/v1"
)

// rebuild returns the table after an update, by the rule in docs/sessions.md. It changes table.
func rebuild(table *pb.Table, update *pb.SessionUpdate) *pb.Table {
	if update.Table != nil {
		return update.Table
	}
	if count := len(update.Events); count > 0 {
		now := update.Events[count-1].Time.AsTime()
		if table.Deadline != nil {
			table.Deadline = timestamppb.New(table.Deadline.AsTime().Add(now.Sub(table.ServerTime.AsTime())))
		}
		table.Version, table.ServerTime = update.Events[count-1].Version, timestamppb.New(now)
	}
	message := table.ProtoReflect()
	for _, path := range update.Cleared {
		clearPath(message, strings.Split(path, "."))
	}
	update.Changes.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil || field.IsMap():
			message.Set(field, value)
		case field.IsList():
			items := message.Mutable(field).List()
			for i := 0; i < value.List().Len(); i++ {
				if i == items.Len() {
					items.AppendMutable()
				}
				overlay(items.Get(i).Message(), value.List().Get(i).Message())
			}
		default:
			overlay(message.Mutable(field).Message(), value.Message())
		}
		return true
	})
	return table
}

func overlay(message, changes protoreflect.Message) {
	changes.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		message.Set(field, value)
		return true
	})
}

// clearPath skips a field that only a newer server knows.
func clearPath(message protoreflect.Message, path []string) {
	field := message.Descriptor().Fields().ByJSONName(path[0])
	switch {
	case field == nil || !message.Has(field):
	case len(path) == 1:
		message.Clear(field)
	case field.IsList():
		items := message.Mutable(field).List()
		if i, err := strconv.Atoi(path[1]); err == nil && i < items.Len() {
			clearPath(items.Get(i).Message(), path[2:])
		}
	default:
		clearPath(message.Mutable(field).Message(), path[1:])
	}
}
