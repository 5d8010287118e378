// Presents the host's functions to a script as the interface in adapter.d.ts, and keeps the script's
// objects for the host, which refers to them by number.

/**
 * @typedef {new () => BehaviorTreeNodeAdapter} AdapterClass
 * @typedef {{ default?: unknown, __lookUp: (name: string) => unknown }} Exports
 * @typedef {{ name: string, attributes: NodeAttributes, children: Outline[] }} Outline
 * @typedef {{ adapter: BehaviorTreeNodeAdapter, check: CheckFunction, node: ScriptNode }} Run
 * @typedef {{ node: ScriptNode, event: unknown, written: string | undefined }} Checking
 *
 * @typedef {object} Host
 * @property {() => boolean} isDebugOn
 * @property {() => number} getTime
 * @property {(child: number) => NodeStatus} forward Ticks a child with the tick's own event.
 * @property {(child: number, event: unknown) => NodeStatus} process
 * @property {(child: number) => boolean} isRunning
 * @property {(child: number) => void} halt
 * @property {(child: number) => void} reset
 */

const STATUSES = ['running', 'success', 'failure'];

/** @implements {TreeNode} */
class ScriptNode {
    #outline;
    #parent;
    #index;
    /** @type {ScriptNode[] | undefined} */
    #children;

    /**
     * @param {Outline} outline
     * @param {ScriptNode} [parent]
     * @param {number} [index]
     */
    constructor(outline, parent, index = 0) {
        this.#outline = outline;
        this.#parent = parent;
        this.#index = index;
    }

    /** @returns {string} */
    getName() {
        return this.#outline.name;
    }

    /** @returns {NodeAttributes} */
    getAttributes() {
        return { ...this.#outline.attributes };
    }

    /** @returns {TreeNode[]} */
    getChildren() {
        this.#children ??= this.#outline.children.map((child, index) => new ScriptNode(child, this, index));
        return [...this.#children];
    }

    /**
     * @param {unknown} child
     * @returns {number}
     */
    indexOf(child) {
        if (child instanceof ScriptNode && child.#parent === this) {
            return child.#index;
        }
        const given = child instanceof ScriptNode ? `\`${child.getName()}\`` : show(child);
        throw new TypeError(`${given} is not a child of this node, which has ${this.#outline.children.length}`);
    }
}

/**
 * Stands in for what JSON would write as `null` or `{}`.
 * @param {string} _key
 * @param {unknown} value
 * @returns {unknown}
 */
function showWithin(_key, value) {
    if (value instanceof Map || value instanceof Set) {
        return [...value];
    }
    return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}

/**
 * @param {unknown} value
 * @returns {string}
 */
function show(value) {
    if (typeof value === 'function' || value instanceof Promise) {
        return typeof value === 'function' ? 'a function' : 'a promise';
    }
    try {
        const isText = value instanceof Error || typeof value === 'number';
        return isText ? String(value) : (JSON.stringify(value, showWithin) ?? String(value));
    } catch {
        return String(value);
    }
}

/**
 * The text of an event that a script could change in place.
 * @param {unknown} event
 * @returns {string | undefined}
 */
function snapshot(event) {
    if (typeof event !== 'object') {
        return undefined;
    }
    return JSON.stringify(event, (_, part) => (typeof part === 'bigint' ? `${part}` : part));
}

/**
 * The default export, or else the class named `Script`, or else the only class with `onCheck`.
 * @param {Exports} exports
 * @param {string} source
 * @returns {AdapterClass}
 */
function findClass(exports, source) {
    /** @type {(name: string) => unknown} */
    const lookUp = (name) => {
        try {
            return exports.__lookUp(name);
        } catch {
            // The word may come from a comment or a string.
            return undefined;
        }
    };
    /** @type {(found: unknown) => found is AdapterClass} */
    const isAdapter = (found) =>
        typeof found === 'function' &&
        found.prototype !== undefined &&
        ('onCheck' in found.prototype || /\bonCheck\s*=/.test(String(found)));

    const preferred = [exports.default, lookUp('Script')].find(isAdapter);
    if (preferred) {
        return preferred;
    }
    const names = Array.from(source.matchAll(/\bclass(?=\s+([\p{ID_Continue}$]+))/gu), (match) => match[1]);
    const classes = [...new Set(names.map(lookUp).filter(isAdapter))];
    if (classes.length === 0) {
        throw new TypeError('the file has no class with an onCheck() method');
    }
    if (classes.length > 1) {
        const list = classes.map((found) => found.name).join(', ');
        throw new TypeError(`several classes have onCheck() (${list}): mark one with \`export default\``);
    }
    return classes[0];
}

/**
 * @param {(text: string) => void} write
 * @returns {void}
 */
export function addConsole(write) {
    /** @type {(...values: unknown[]) => void} */
    const log = (...values) =>
        write(values.map((value) => (typeof value === 'string' ? value : show(value))).join(' '));
    globalThis.console = { log, info: log, warn: log, error: log, debug: log };
}

/**
 * @param {Exports} exports
 * @param {string} source
 * @param {ControlEntity} entity
 * @param {Blackboard} blackboard
 * @param {Host} host
 * @returns {object} What the host calls.
 */
export function connect(exports, source, entity, blackboard, host) {
    const Adapter = findClass(exports, source);
    for (const [name, value] of Object.entries({ ...entity, entity })) {
        if (!(name in Adapter.prototype)) {
            Adapter.prototype[name] = value;
        }
    }

    /** @type {Map<number, BehaviorTreeNodeAdapter>} */
    const instances = new Map();
    /** @type {Map<number, Run>} */
    const runs = new Map();
    /** @type {Map<number, ScriptNode>} */
    const nodes = new Map();
    /** @type {Checking | undefined} */
    let checking;

    /** @type {(child: TreeNode) => number} */
    const indexOf = (child) => {
        if (!checking) {
            throw new TypeError('the feed works only inside a check function');
        }
        return checking.node.indexOf(child);
    };

    /**
     * A child may be this same script, and then changes `checking`.
     * @template T
     * @param {() => T} call
     * @returns {T}
     */
    const lend = (call) => {
        const own = checking;
        try {
            return call();
        } finally {
            checking = own;
        }
    };

    /** @type {TreeFeed} */
    const feed = {
        process(child, event) {
            const index = indexOf(child);
            const isOwn = event === checking?.event && snapshot(event) === checking?.written;
            return lend(() => (isOwn && event !== undefined ? host.forward(index) : host.process(index, event)));
        },
        isRunning: (child) => host.isRunning(indexOf(child)),
        halt: (child) => lend(() => host.halt(indexOf(child))),
        reset: (child) => lend(() => host.reset(indexOf(child))),
    };

    /** @type {Tree} */
    const tree = {
        getFeed: () => feed,
        getBlackboard: () => blackboard,
        getControlEntity: () => entity,
        isDebugOn: host.isDebugOn,
        getTime: host.getTime,
    };

    return {
        /** @type {(key: number) => boolean} */
        knows: (key) => nodes.has(key),

        /** @type {(run: number, instance: number, key: number, outline: Outline) => void} */
        enter(run, instance, key, outline) {
            checking = undefined;
            const node = nodes.get(key) ?? new ScriptNode(outline);
            nodes.set(key, node);
            const adapter = instances.get(instance) ?? new Adapter();
            instances.set(instance, adapter);
            const check = adapter.onCheck();
            if (typeof check !== 'function') {
                throw new TypeError(`onCheck() returned ${show(check)}, not a function`);
            }
            runs.set(run, { adapter, check, node });
        },

        /** @type {(run: number, event: unknown) => number} */
        check(run, event) {
            const { adapter, check, node } = /** @type {Run} */ (runs.get(run));
            checking = { node, event, written: snapshot(event) };
            const answer = check.call(adapter, event, node, tree);
            checking = undefined;
            const status = STATUSES.indexOf(answer);
            if (status < 0) {
                const expected = "'running', 'success' or 'failure'";
                throw new TypeError(`the check function returned ${show(answer)}, not ${expected}`);
            }
            return status;
        },

        /** @type {(run: number) => void} */
        halt(run) {
            checking = undefined;
            const { adapter, node } = /** @type {Run} */ (runs.get(run));
            adapter.onHalt?.(node, tree);
        },

        /** @type {(ids: number[]) => void} */
        release(ids) {
            ids.forEach((id) => runs.delete(id) || instances.delete(id));
        },
    };
}
