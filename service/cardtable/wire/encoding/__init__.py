"""Reading and writing any message, in binary protobuf and in JSON."""
