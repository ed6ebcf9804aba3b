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
  const fields = { ...request };
  const path = String(pattern.value).replace(/\{(\w+)\}/g, (_, name) => {
    const key = rpc.input.fields.find((field) => field.name === name)?.jsonName ?? name;
    const value = fields[key];
    delete fields[key];
    // Any other is a number, and JSON leaves out a zero.
    return key === "tableId" ? segment(value) : String(value ?? 0);
  });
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
