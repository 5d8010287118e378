// The interface that a script sees. Refer to this file to have scripts type-checked.

type NodeStatus = 'running' | 'success' | 'failure';
type NodeAttributes = Readonly<Record<string, string>>;

/** The host's entity type, as serde writes it. */
type Entity = unknown;

/** What the host exposes of the control entity. Declare this interface again to add its methods. */
interface ControlEntity {
    readonly [method: string]: (...parameters: any[]) => any;
}

type CheckFunction = (event: any, node: TreeNode, tree: Tree) => NodeStatus;

interface BehaviorTreeNodeAdapter {
    /** Called when the node is entered. The function is called in each tick while the node runs. */
    onCheck(): CheckFunction;
    /** Called when the running node is halted, after its children. */
    onHalt?(node: TreeNode, tree: Tree): void;
}

interface TreeNode {
    getName(): string;
    getAttributes(): NodeAttributes;
    getChildren(): TreeNode[];
}

interface Tree {
    getFeed(): TreeFeed;
    getBlackboard(): Blackboard;
    getControlEntity(): ControlEntity;
    isDebugOn(): boolean;
    /** The time of this tick, in milliseconds. */
    getTime(): number;
}

/** Each method takes a child of the node that is being checked, and throws if given anything else. */
interface TreeFeed {
    process(child: TreeNode, event?: any): NodeStatus;
    isRunning(child: TreeNode): boolean;
    halt(child: TreeNode): void;
    /** Halts the child, then clears its cooldowns and memories. */
    reset(child: TreeNode): void;
}

/** A getter gives `undefined` for a key that is missing or of another kind. */
interface Blackboard {
    getEntity(key: string): Entity | undefined;
    setEntity(key: string, value: Entity): void;
    getString(key: string): string | undefined;
    setString(key: string, value: string): void;
    getNumber(key: string): number | undefined;
    setNumber(key: string, value: number): void;
    getBoolean(key: string): boolean | undefined;
    setBoolean(key: string, value: boolean): void;
    has(key: string): boolean;
    remove(key: string): boolean;
}

declare var console: Record<'log' | 'info' | 'warn' | 'error' | 'debug', (...values: unknown[]) => void>;
