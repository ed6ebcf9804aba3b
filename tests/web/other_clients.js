// Bundled by test_other_clients.py, beside the docs' Connect example and the code that buf generates.
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import grpcWeb from "grpc-web";
import * as connect from "./connect.js";
import { CardTableService } from "./gen/cardtable/v1/service_pb.js";
import * as grpcweb from "./grpcweb.js";

/** Watches a table to its end with the gRPC project's own client, which streams in base64. */
function watchInText(server, token, tableId) {
  const { input, output } = CardTableService.method.watchTable;
  const path = `/${CardTableService.typeName}/WatchTable`;
  const method = new grpcWeb.MethodDescriptor(
    path,
    grpcWeb.MethodType.SERVER_STREAMING,
    Object,
    Object,
    (request) => toBinary(input, create(input, request)),
    (bytes) => fromBinary(output, bytes),
  );
  const seen = { versions: [] };
  new grpcWeb.GrpcWebClientBase({ format: "text" })
    .serverStreaming(server + path, { tableId }, { authorization: `Bearer ${token}` }, method)
    .on("data", ({ table }) => seen.versions.push(table.version))
    .on("status", ({ code }) => Object.assign(seen, { code }));
  return seen;
}

Object.assign(globalThis, { examples: { connect, grpcweb }, watchInText });
