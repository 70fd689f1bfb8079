/**
 * A worker that dies at one boundary: just before or just after a query, a commit or a call on anything `mortal`.
 * From then on nothing that it does has any effect, and its open transaction is rolled back.
 */
export function doomAt(boundary) {
  let crossed = 0;
  let die;
  const died = new Promise((resolve) => {
    die = resolve;
  });
  const cross = () => {
    if (crossed++ < boundary) return;
    die('died');
    throw new Error('The worker is dead.');
  };
  const mortal = (target) =>
    new Proxy(target, {
      get(_, name) {
        if (typeof target[name] !== 'function') return target[name];
        return async (...args) => {
          cross();
          const result = await (name === 'transaction'
            ? target.transaction((tx, commit) => args[0](mortal(tx), mortal({ commit }).commit))
            : target[name](...args));
          cross();
          return result;
        };
      },
    });
  return { died, mortal };
}
