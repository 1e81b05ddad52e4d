/** Carries requests to an interpreter, and its replies back. */
export interface Wire {
  /** Names the receiver of replies, whose bytes are only borrowed. */
  listen(receive: (data: Uint8Array) => void): void;
  send(text: string): void;
  /** Ends the interpreter's input, after what was sent. */
  end(): void;
}
