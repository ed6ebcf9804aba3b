export { durationFromMs, durationMs, timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
export type { Token } from "./credential.js";
export { CardTableError, type Reason } from "./errors.js";
export * from "./gen/cardtable/v1/cards_pb.js";
export * from "./gen/cardtable/v1/event_pb.js";
export * from "./gen/cardtable/v1/king_pb.js";
export * from "./gen/cardtable/v1/move_pb.js";
export * from "./gen/cardtable/v1/replay_pb.js";
export * from "./gen/cardtable/v1/sasakki_pb.js";
export {
  type Board,
  BoardSchema,
  type GetReplayResponse,
  GetReplayResponseSchema,
} from "./gen/cardtable/v1/service_pb.js";
export * from "./gen/cardtable/v1/table_pb.js";
export { Player, type PlayerOptions } from "./player.js";
export { Portal, type PortalOptions } from "./portal.js";
export type { FollowOptions, Session, SessionState } from "./session.js";
export type { Update } from "./update.js";
export { verifyWebhook, type Webhook, type WebhookHeaders } from "./webhooks.js";
