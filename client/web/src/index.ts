export { Changes } from './changes.js';
export { Client, type ClientOptions, type Input } from './client.js';
export { Effects, type EffectsFrame } from './effects.js';
export { NO_BODY, NO_ENTITY } from './native/bindings.js';
export type {
  Body,
  Bone,
  Change,
  ChangeKind,
  Character,
  ClientStatus,
  CrackedPane,
  DataItem,
  Drawable,
  DrawableKind,
  DustPuff,
  EffectMaterial,
  EffectMesh,
  EffectsSettings,
  Entity,
  EntityKind,
  Footing,
  Hit,
  HitKind,
  Image,
  InstanceChange,
  Lattice,
  Material,
  Mesh,
  Overlap,
  Pane,
  PaneState,
  Posture,
  RayHit,
  RecordedPlayer,
  Seating,
  Statistics,
  TimelineEvent,
  Vehicle,
  Viewpoint,
  Water,
  Wheel,
  Wrap,
  Zone,
} from './native/bindings.js';
export { Playback } from './playback.js';
export { type GuestOptions, guestToken, type ListedSession, listSessions, ServerError } from './routes.js';
export { type Transport, WebSocketTransport } from './transport.js';
export { type Verification, verifyLog, type VerifyOptions } from './verify.js';
export { type QueryFilter, type Vector, View } from './view.js';
