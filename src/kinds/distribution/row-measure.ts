/** Two rows side by side. Every figure is a probability, also when the rows hold logits. */
export interface RowMeasure extends Choices {
  /** The largest absolute difference, the first option that has it, and both sides' values there. */
  error: number
  errorAt: number
  referenceAtError: number
  candidateAtError: number
  /** KL(reference ‖ candidate) in nats. Infinite when the candidate rules out what the reference allows. */
  kl: number
}

export interface Choices {
  /** The first option with the highest value. */
  referenceChoice: number
  candidateChoice: number
  /** Each side's probability of its own choice, and of the other side's. */
  referenceTop: number
  referenceOther: number
  candidateTop: number
  candidateOther: number
}
