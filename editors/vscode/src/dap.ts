// The parts of the Debug Adapter Protocol's messages that the extension uses.

export interface DebugRequest {
  command: string;
  arguments?: { restart?: boolean };
}

export interface DebugResponse {
  type: "response";
  request_seq: number;
  command: string;
  success: boolean;
}

export interface DebugEvent {
  type: "event";
  event: string;
  body?: { reason?: string; preserveFocusHint?: boolean; threadId?: number; allThreadsContinued?: boolean };
}

export type AdapterMessage = DebugResponse | DebugEvent;

export const RESUME_REQUESTS = [
  "continue",
  "next",
  "stepIn",
  "stepOut",
  "stepBack",
  "reverseContinue",
  "restartFrame",
];
