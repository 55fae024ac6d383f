import { formatFigure, judgeFigure } from '../../base/figures.ts'
import { formatCount, plural } from '../../base/text.ts'
import { broken, type Verdict } from '../../base/verdict.ts'
import type { Damage, Trip } from './run.ts'

const DAMAGE_SHOWN = 8

/** The totals of one codec's round trips, and their verdict. Its size does not grow with the number of frames. */
export class TripTotals {
  frames = 0
  inputBytes = 0
  payloadBytes = 0
  profileBytes = 0
  compressMs = 0
  decompressMs = 0
  damagedCount = 0
  /** The worst first. */
  readonly worst: Damage[] = []

  add({ inputBytes, frameBytes, profileBytes, compressMs, decompressMs, damage }: Trip): void {
    this.frames++
    this.inputBytes += inputBytes
    this.payloadBytes += frameBytes
    this.profileBytes = Math.max(this.profileBytes, profileBytes)
    this.compressMs += compressMs
    this.decompressMs += decompressMs
    if (!damage) return
    this.damagedCount++
    this.worst.push(damage)
    // Frames end in any order on several threads, so ties go by name.
    this.worst.sort(
      (one, other) => harm(other) - harm(one) || one.lines[0].localeCompare(other.lines[0], 'en', { numeric: true }),
    )
    this.worst.splice(DAMAGE_SHOWN)
  }

  get compressedBytes(): number {
    return this.payloadBytes + this.profileBytes
  }

  get ratio(): number {
    return this.inputBytes / this.compressedBytes
  }

  /** `noun` is what a frame held, as in "edge input". */
  verdict(noun: string, minRatio?: number): Verdict {
    if (this.damagedCount > 0) return this.#failure(noun)
    if (this.payloadBytes === 0) {
      return {
        pass: false,
        compared: true,
        message: `${plural(this.inputBytes, 'byte')} came back from frames of 0 bytes: the decoder uses state that was never charged`,
      }
    }
    const profile = this.profileBytes > 0 ? `, of which the profile is ${formatCount(this.profileBytes)}` : ''
    const sizes = `${plural(this.inputBytes, 'byte')} in ${plural(this.frames, noun)} came back from ${formatCount(this.compressedBytes)}${profile}`
    const figure = judgeFigure('minRatio', this.ratio, minRatio ?? false)
    const ratio = formatFigure(figure)
    if (!figure.broke) {
      return { pass: true, compared: true, message: `ratio ${ratio}: ${sizes}` }
    }
    const message = `ratio ${ratio} is under minRatio ${minRatio}\n\n  ${sizes}. Largest minRatio that passes: ${ratio}`
    return { pass: false, compared: true, message }
  }

  #failure(noun: string): Verdict {
    const hidden = this.damagedCount - this.worst.length
    const message = [
      `${formatCount(this.damagedCount)} of ${plural(this.frames, noun)} failed the round trip`,
      '',
      ...this.worst.flatMap(({ lines: [place, cause] }) => [`  ${place}`, `    ${cause}`]),
      ...(hidden > 0 ? [`  and ${formatCount(hidden)} more`] : []),
    ].join('\n')
    const compared = this.damagedCount < this.frames || this.worst.some(({ difference }) => difference)
    return compared ? { pass: false, compared, message } : broken(message)
  }
}

// An exception ranks below a single wrong byte, which is silent.
function harm({ difference }: Damage): number {
  return difference?.differingBytes ?? 0
}
