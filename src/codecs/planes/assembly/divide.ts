// CRC-32's polynomial divides x^300 + x^155 + x^117 + x^89 + 1, and so also the 128th power of that, in which the same
// five terms lie whole vectors apart. Dividing a message by it takes four XORs a vector, and the remainder has the
// message's CRC. This is the idea of Sam Russell's "Chorba".
import { PIECE, PIECE_BYTES, REMAINDER_BYTES } from './memory'

/** The end of the quotient so far, which lies just before the piece. */
const QUOTIENT = PIECE - REMAINDER_BYTES

/** `register` is the CRC's state after what came before. It counts as a change to the message's first four bytes. */
export function startDividing(register: u32): void {
  memory.fill(QUOTIENT, 0, REMAINDER_BYTES)
  store<u32>(QUOTIENT, register)
}

/** Takes the message's next bytes, a multiple of 64. They may lie in `PIECE`. */
export function divide(from: usize, length: usize): void {
  for (const end = from + length; from < end;) {
    const piece = min(end - from, PIECE_BYTES)
    for (let at = QUOTIENT; at < QUOTIENT + piece; at += 64, from += 64) {
      inline.always(divideVector(from, at, 0))
      inline.always(divideVector(from, at, 16))
      inline.always(divideVector(from, at, 32))
      inline.always(divideVector(from, at, 48))
    }
    memory.copy(QUOTIENT, QUOTIENT + piece, REMAINDER_BYTES)
  }
}

function divideVector(from: usize, at: usize, offset: usize): void {
  at += offset
  const far = v128.xor(v128.xor(v128.load(from + offset), v128.load(at)), v128.load(at, 16 * 89))
  v128.store(at, v128.xor(far, v128.xor(v128.load(at, 16 * 117), v128.load(at, 16 * 155))), REMAINDER_BYTES)
}

/** Turns the message's last `REMAINDER_BYTES`, in `PIECE`, into the remainder. */
export function finishDividing(): void {
  subtract(0)
  subtract(89)
  subtract(117)
  subtract(155)
}

function subtract(term: usize): void {
  for (let from = QUOTIENT + 16 * term, to = PIECE; from < PIECE; from += 16, to += 16) {
    v128.store(to, v128.xor(v128.load(to), v128.load(from)))
  }
}
