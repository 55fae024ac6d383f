import { compareTranscripts, type TranscriptOptions, type Transcripts } from '../kinds/transcript/index.ts'
import { defineMatcher, type Returned } from './define-matcher.ts'

declare module 'vitest' {
  interface Matchers {
    /**
     * The received value, the candidate, has the words of `reference`. Case and sentence punctuation do not count.
     *
     * @example
     * expect('Turn left, please.').toAgreeOnTranscript('turn left please')
     */
    toAgreeOnTranscript(reference: Transcripts, options?: TranscriptOptions): Returned<this>
  }
}

export const toAgreeOnTranscript = defineMatcher('toAgreeOnTranscript', compareTranscripts)
