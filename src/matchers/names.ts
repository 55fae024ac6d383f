/** Every matcher in index.ts, for the code that must know them without loading them. A test holds the two together. */
export const MATCHER_NAMES = [
  'toAgreeOnChoice',
  'toAgreeOnGeneration',
  'toBeCloseToTensor',
  'toBeNoSlowerThan',
  'toBeWithinProbability',
  'toMatchImage',
  'toMatchModelBaseline',
  'toRoundTripLosslessly',
] as const
