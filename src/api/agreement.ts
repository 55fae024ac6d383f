export { type ChoiceOptions, compareChoice } from '../compare/distribution/choice.ts'
export { compareProbability, type ProbabilityOptions } from '../compare/distribution/probability.ts'
