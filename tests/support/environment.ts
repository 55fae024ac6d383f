/** `recorded()` only replays where `CI` is set. A test of that sets it, and the others run alike everywhere. */
export const SAME_IN_CI = { CI: 'false' }
