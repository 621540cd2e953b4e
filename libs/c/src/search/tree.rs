//! `tsearch` and its kin, on an AVL tree: the heights of a node's subtrees differ by one at most.

use alloc::boxed::Box;
use core::ffi::c_int;
use core::ptr::{self, null};

use crate::errno::OrErrno;
use crate::heap::try_box;
use crate::stdlib::Compare;

type Tree = Option<Box<Node>>;

/// A program reads the key through a pointer to its node, so that comes first.
#[repr(C)]
struct Node {
    key: *const u8,
    /// The lesser keys, and the greater.
    children: [Tree; 2],
    height: u8,
}

fn height(tree: &Tree) -> u8 {
    tree.as_ref().map_or(0, |node| node.height)
}

impl Node {
    fn measure(&mut self) {
        self.height = 1 + height(&self.children[0]).max(height(&self.children[1]));
    }

    /// The child that `key` belongs under, or `None` if it is this node's.
    fn side_for(&self, key: *const u8, compare: Compare) -> Option<usize> {
        let order = compare(key, self.key);
        (order != 0).then_some((order > 0).into())
    }
}

/// Makes the child on that side the root.
fn rotate(root: &mut Box<Node>, side: usize) {
    let Some(mut child) = root.children[side].take() else {
        return;
    };
    root.children[side] = child.children[1 - side].take();
    root.measure();
    let old_root = core::mem::replace(root, child);
    root.children[1 - side] = Some(old_root);
    root.measure();
}

fn balance(root: &mut Box<Node>) {
    root.measure();
    let heights = root.children.each_ref().map(height);
    let tall = usize::from(heights[1] > heights[0]);
    if heights[tall] > heights[1 - tall] + 1 {
        if let Some(child) = &mut root.children[tall]
            && height(&child.children[1 - tall]) > height(&child.children[tall])
        {
            rotate(child, 1 - tall);
        }
        rotate(root, tall);
    }
}

fn take_least(tree: &mut Tree) -> Tree {
    let node = tree.as_mut()?;
    if let Some(least) = take_least(&mut node.children[0]) {
        balance(node);
        return Some(least);
    }
    let greater = node.children[1].take();
    core::mem::replace(tree, greater)
}

/// Returns the parent of the node that had `key`, or null if none had.
fn remove(tree: &mut Tree, parent: *const Node, key: *const u8, compare: Compare) -> *const Node {
    let Some(node) = tree else { return null() };
    let parent = if let Some(side) = node.side_for(key, compare) {
        let this = ptr::from_ref(&**node);
        remove(&mut node.children[side], this, key, compare)
    } else {
        let [lesser, mut greater] = core::mem::take(&mut node.children);
        *tree = match take_least(&mut greater) {
            None => lesser,
            Some(mut successor) => {
                successor.children = [lesser, greater];
                Some(successor)
            }
        };
        parent
    };
    tree.iter_mut().for_each(balance);
    parent
}

export!(tsearch, tfind, tdelete, twalk, tdestroy);

extern "C" fn tsearch(key: *const u8, tree: Option<&mut Tree>, compare: Compare) -> *const Node {
    let Some(tree) = tree else { return null() };
    let Some(node) = tree else {
        let leaf = Node {
            key,
            children: [None, None],
            height: 1,
        };
        let leaf = try_box(leaf).map(|leaf| ptr::from_ref(&**tree.insert(leaf)));
        return leaf.or_errno(null());
    };
    let Some(side) = node.side_for(key, compare) else {
        return &**node;
    };
    let found = tsearch(key, Some(&mut node.children[side]), compare);
    balance(node);
    found
}

extern "C" fn tfind(key: *const u8, tree: Option<&Tree>, compare: Compare) -> Option<&Node> {
    let mut node = tree?.as_deref()?;
    while let Some(side) = node.side_for(key, compare) {
        node = node.children[side].as_deref()?;
    }
    Some(node)
}

extern "C" fn tdelete(key: *const u8, tree: Option<&mut Tree>, compare: Compare) -> *const Node {
    // The root has no parent, and any pointer but null will do for one.
    tree.map_or(null(), |tree| remove(tree, ptr::dangling(), key, compare))
}

/// A `VISIT`.
#[repr(C)]
enum Visit {
    Preorder,
    Postorder,
    Endorder,
    Leaf,
}

type Visitor = extern "C" fn(&Node, Visit, c_int);

fn walk(node: Option<&Node>, visitor: Visitor, depth: c_int) {
    let Some(node) = node else { return };
    let [lesser, greater] = node.children.each_ref().map(Option::as_deref);
    if node.height == 1 {
        return visitor(node, Visit::Leaf, depth);
    }
    visitor(node, Visit::Preorder, depth);
    walk(lesser, visitor, depth + 1);
    visitor(node, Visit::Postorder, depth);
    walk(greater, visitor, depth + 1);
    visitor(node, Visit::Endorder, depth);
}

extern "C" fn twalk(root: Option<&Node>, visitor: Visitor) {
    walk(root, visitor, 0);
}

extern "C" fn tdestroy(root: Tree, free_key: extern "C" fn(*const u8)) {
    if let Some(node) = root {
        free_key(node.key);
        for child in node.children {
            tdestroy(child, free_key);
        }
    }
}
