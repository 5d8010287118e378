// Makes the built-in functions look at the clock. QuickJS does so only every 10,000 steps, and counts a call
// as one step however much data it goes through.

/** These take constant time, or call the script for each item. */
const QUICK = new Set([
    ...['constructor', 'valueOf', 'is', 'isArray', 'hasOwn', 'create', 'getPrototypeOf', 'at', 'push', 'pop'],
    ...['charAt', 'charCodeAt', 'codePointAt', 'get', 'has', 'add', 'delete'],
    ...['forEach', 'map', 'filter', 'reduce', 'some', 'every', 'find', 'findIndex'],
]);

/**
 * @param {() => void} checkClock Throws if time is up.
 * @returns {void}
 */
export function watchBuiltIns(checkClock) {
    // A proxy asks for its trap at each call. Given none, it calls its target as if it were not there.
    const handler = Object.create(null, { apply: { get: checkClock }, construct: { get: checkClock } });
    /** @type {Map<unknown, unknown>} Some functions have two names. */
    const proxies = new Map();

    /** @type {(owner: any, name: PropertyKey) => void} */
    const watch = (owner, name) => {
        const { value, writable } = Object.getOwnPropertyDescriptor(owner, name) ?? {};
        if (typeof value === 'function' && writable) {
            proxies.set(value, proxies.get(value) ?? new Proxy(value, handler));
            owner[name] = proxies.get(value);
        }
    };

    const TypedArray = Object.getPrototypeOf(Uint8Array);
    const withMethods = [Array, String, RegExp, Map, Set, TypedArray, ArrayBuffer, BigInt];
    for (const owner of [JSON, Object, Reflect, ...withMethods, ...withMethods.map((type) => type.prototype)]) {
        for (const name of Reflect.ownKeys(owner)) {
            if (!QUICK.has(String(name)) && !(owner === Map.prototype && name === 'set')) {
                watch(owner, name);
            }
        }
    }

    for (const name of Object.getOwnPropertyNames(globalThis)) {
        const { prototype } = Reflect.get(globalThis, name) ?? {};
        if (prototype instanceof TypedArray || /^(ArrayBuffer|(en|de)codeURI.*|(un)?escape|atob|btoa)$/.test(name)) {
            watch(globalThis, name);
            watch(prototype ?? {}, 'constructor');
        }
    }

    // `new Promise` turns the order to stop into a rejection, so a loop around it might never end. Its prototype
    // keeps the true constructor, by which `await` and `resolve` know a promise.
    const TruePromise = Promise;
    const { resolve } = Promise;
    /**
     * @param {any} [value]
     * @returns {Promise<any>}
     */
    Promise.resolve = function (value) {
        return resolve.call(this === Promise ? TruePromise : this, value);
    };
    watch(globalThis, 'Promise');
}
