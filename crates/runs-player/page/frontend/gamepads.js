// Which gamepad is which player's, and what its controls read.

// In the order of the standard mapping.
const GAMEPAD_BUTTONS = `A B X Y LeftBumper RightBumper LeftTrigger RightTrigger Back Start
  LeftStick RightStick Up Down Left Right`.split(/\s+/);
const GAMEPAD_ANALOGS = ["LeftX", "LeftY", "RightX", "RightY"];
/**
 * Of a pad in any other mapping, it is known only that its main buttons and its main stick come
 * first. A later axis may be a trigger, which rests at -1.
 */
const [UNMAPPED_BUTTONS, UNMAPPED_ANALOGS] = [4, 2];
const DEAD_ZONE = 0.15;

export class Gamepads {
  /** @type {(number | null)[]} The index of each player's pad. */
  #players = [];

  /**
   * Reports every control of each player, and says whether any pad has a button down.
   * @param {number} playerCount
   * @param {(name: string, value: number | boolean) => void} report
   */
  poll(playerCount, report) {
    const pads = connectedPads();
    this.#assign(pads, playerCount);
    this.#players.forEach((index, player) => {
      const pad = index === null ? null : pads[index];
      const isStandard = pad?.mapping === "standard";
      GAMEPAD_BUTTONS.forEach((part, i) => {
        const isDown = (isStandard || i < UNMAPPED_BUTTONS) && pad?.buttons[i]?.pressed;
        report(`Gamepad${player + 1}${part}`, isDown ?? false);
      });
      GAMEPAD_ANALOGS.forEach((part, i) => {
        const tilt = (isStandard || i < UNMAPPED_ANALOGS ? (pad?.axes[i] ?? 0) : 0) * (part.endsWith("Y") ? -1 : 1);
        report(`Gamepad${player + 1}${part}`, (Math.sign(tilt) * Math.max(0, Math.abs(tilt) - DEAD_ZONE)) / (1 - DEAD_ZONE));
      });
    });
    return pads.some((pad) => pad && isPressed(pad));
  }

  /**
   * A pad stays its player's while it is connected, and a free pad goes to the first player who has none.
   * @param {(Gamepad | null)[]} pads
   * @param {number} playerCount
   */
  #assign(pads, playerCount) {
    const kept = (/** @type {number | null} */ index) => (index !== null && pads[index] ? index : null);
    const players = Array.from({ length: playerCount }, (_, player) => kept(this.#players[player] ?? null));
    pads.forEach((pad, index) => {
      // Some mice and keyboards are listed as unmapped pads, so one of those joins by a press.
      const mayJoin = pad && !players.includes(index) && (pad.mapping === "standard" || isPressed(pad));
      if (mayJoin && players.includes(null)) players[players.indexOf(null)] = index;
    });
    this.#players = players;
  }
}

/** A pad keeps its index when an earlier one is unplugged, so the list may have holes. */
function connectedPads() {
  try {
    return navigator.getGamepads().map((pad) => (pad?.connected ? pad : null));
  } catch {
    // A page that embeds this one may not allow them.
    return [];
  }
}

/** @param {Gamepad} pad */
function isPressed({ buttons }) {
  return buttons.some(({ pressed }) => pressed);
}
