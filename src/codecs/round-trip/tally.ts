import { formatCount, formatNumber, plural, roundDown } from '../../base/text.ts'
import { atLeast, broken, type Verdict } from '../../base/verdict.ts'
import type { Fault, Trip } from './run.ts'

const FAULTS_SHOWN = 8

/** The totals of one codec's round trips, and their verdict. Its size does not grow with the number of frames. */
export class Tally {
  frames = 0
  inputBytes = 0
  payloadBytes = 0
  profileBytes = 0
  compressMs = 0
  decompressMs = 0
  faultCount = 0
  /** The worst first. */
  readonly faults: Fault[] = []

  add({ inputBytes, frameBytes, profileBytes, compressMs, decompressMs, fault }: Trip): void {
    this.frames++
    this.inputBytes += inputBytes
    this.payloadBytes += frameBytes
    this.profileBytes = Math.max(this.profileBytes, profileBytes)
    this.compressMs += compressMs
    this.decompressMs += decompressMs
    if (!fault) return
    this.faultCount++
    this.faults.push(fault)
    // Frames end in any order on several threads, so ties go by name.
    this.faults.sort(
      (one, other) => harm(other) - harm(one) || one.lines[0].localeCompare(other.lines[0], 'en', { numeric: true }),
    )
    this.faults.splice(FAULTS_SHOWN)
  }

  get compressedBytes(): number {
    return this.payloadBytes + this.profileBytes
  }

  get ratio(): number {
    return this.inputBytes / this.compressedBytes
  }

  /** `noun` is what a frame held, as in "edge input". */
  verdict(noun: string, minRatio?: number): Verdict {
    if (this.faultCount > 0) return this.#failure(noun)
    if (this.payloadBytes === 0) {
      return {
        pass: false,
        compared: true,
        message: `${plural(this.inputBytes, 'byte')} came back from frames of 0 bytes: the decoder uses state that was never charged`,
      }
    }
    const profile = this.profileBytes > 0 ? `, of which the profile is ${formatCount(this.profileBytes)}` : ''
    const sizes = `${plural(this.inputBytes, 'byte')} in ${plural(this.frames, noun)} came back from ${formatCount(this.compressedBytes)}${profile}`
    if (minRatio === undefined || atLeast(this.ratio, minRatio)) {
      return { pass: true, compared: true, message: `ratio ${formatNumber(this.ratio, 5)}: ${sizes}` }
    }
    const ratio = roundDown(this.ratio, 5)
    const message = `ratio ${ratio} is under minRatio ${minRatio}\n\n  ${sizes}. Largest minRatio that passes: ${ratio}`
    return { pass: false, compared: true, message }
  }

  #failure(noun: string): Verdict {
    const hidden = this.faultCount - this.faults.length
    const message = [
      `${formatCount(this.faultCount)} of ${plural(this.frames, noun)} failed the round trip`,
      '',
      ...this.faults.flatMap(({ lines: [place, cause] }) => [`  ${place}`, `    ${cause}`]),
      ...(hidden > 0 ? [`  and ${formatCount(hidden)} more`] : []),
    ].join('\n')
    const compared = this.faultCount < this.frames || this.faults.some(({ difference }) => difference)
    return compared ? { pass: false, compared, message } : broken(message)
  }
}

// An exception ranks below a single wrong byte, which is silent.
function harm({ difference }: Fault): number {
  return difference?.differingBytes ?? 0
}
