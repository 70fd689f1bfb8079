/** Each release that changed what a home holds. Its recorded home is in `fixtures/format-N`. */
export const RELEASES = [{ format: 1, commit: 'bbfbd11' }];
