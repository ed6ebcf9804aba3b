import { type DescMethod, getOption, type JsonObject } from "@bufbuild/protobuf";
import { invalid } from "./errors.js";
import { http } from "./gen/google/api/annotations_pb.js";

export interface Route {
  method: string;
  path: string;
  body?: string;
}

/** Lays a request out as the RPC's `google.api.http` option says. */
export function route(rpc: DescMethod, request: JsonObject): Route {
  const { pattern, body } = getOption(rpc, http);
  const { tableId, ...others } = request;
  const template = String(pattern.value);
  const inPath = template.includes("{table_id}");
  const path = inPath ? template.replace("{table_id}", segment(tableId)) : template;
  const fields = inPath ? others : request;
  const method = String(pattern.case).toUpperCase();
  if (body) return { method, path, body: JSON.stringify(fields) };
  const query = new URLSearchParams(fields as Record<string, string>).toString();
  return { method, path: query ? `${path}?${query}` : path };
}

function segment(tableId: unknown): string {
  // Even escaped, these would lead to another route.
  if (typeof tableId !== "string" || /^\.{0,2}$|\//.test(tableId)) {
    throw invalid("tableId", "Name a table, by its id or with the table itself");
  }
  return encodeURIComponent(tableId);
}
