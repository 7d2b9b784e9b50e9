// Keeps VS Code right about whether the game runs, and why it has stopped.
//
// A reload continues and stops the game unasked, at any moment. VS Code loses track when those
// events come close to each other, or to its own requests.

import { type AdapterMessage, RESUME_REQUESTS } from "./dap";

const CONTINUED: AdapterMessage = {
  type: "event",
  event: "continued",
  body: { threadId: 1, allThreadsContinued: true },
};

/** VS Code ignores a response to no request, but finishes with the events before it first. */
const BARRIER: AdapterMessage = { type: "response", request_seq: -1, command: "barrier", success: true };

export class RunState {
  private hasContinued = false;

  /** What VS Code should get in place of one of the adapter's messages. */
  expand(message: AdapterMessage): AdapterMessage[] {
    if (message.type === "response") {
      if (!message.success) return [message];
      // VS Code takes a stop that crossed its request for the outcome of that request.
      this.hasContinued ||= RESUME_REQUESTS.includes(message.command);
      // It applies a stop only once it has the threads, even if the game has gone on by then.
      const mayShowStop = RESUME_REQUESTS.includes(message.command) || message.command === "threads";
      return this.hasContinued && mayShowStop ? [message, CONTINUED] : [message];
    }
    if (message.event === "continued") this.hasContinued = true;
    if (message.event !== "stopped") return [message];
    this.hasContinued = false;
    // It forgets the reasons for stops a moment after `continued`, and would forget this one too.
    return [BARRIER, message];
  }
}
