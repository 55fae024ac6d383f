// CRC-32's polynomial divides x^300 + x^155 + x^117 + x^89 + 1, and so also the 128th power of that, in which the same
// five terms lie whole vectors apart. Dividing a message by it takes four XORs a vector, and the remainder has the
// message's CRC. This is the idea of Sam Russell's "Chorba".
import { PIECE, REMAINDER_BYTES } from './memory'

/** The end of the quotient so far, which lies just before the piece. */
const QUOTIENT = PIECE - REMAINDER_BYTES

export function startDividing(): void {
  memory.fill(QUOTIENT, 0, REMAINDER_BYTES)
}

/** Takes the message's next bytes, a multiple of 64, from `PIECE`. */
export function divide(length: usize): void {
  for (let at = QUOTIENT; at < QUOTIENT + length; at += 64) {
    inline.always(divideVector(at, 0))
    inline.always(divideVector(at, 1))
    inline.always(divideVector(at, 2))
    inline.always(divideVector(at, 3))
  }
  memory.copy(QUOTIENT, QUOTIENT + length, REMAINDER_BYTES)
}

function divideVector(at: usize, index: usize): void {
  at += 16 * index
  const far = v128.xor(v128.xor(v128.load(at, REMAINDER_BYTES), v128.load(at)), v128.load(at, 16 * 89))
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
