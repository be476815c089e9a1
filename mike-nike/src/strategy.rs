//! The order of doublings and pushes in a chain of isogenies.
//!
//! The kernel of each step is a multiple of one point. Doubling that point anew for each step would take quadratic
//! time. So multiples wait on a stack, and are pushed through each step. The order depends only on the chain's length.

/// The most points that wait at once, in any set.
const MAX_DEPTH: usize = 16;

/// A chain of isogenies. A point of *height* n determines the next n steps.
pub(crate) trait Chain {
    type Point: Copy;

    /// How much of a point's height to descend at once, in hundredths. It is less where descending costs more.
    const SPLIT: usize;

    /// Multiplies a point so that it loses `levels` of its height.
    fn descend(&mut self, point: &mut Self::Point, levels: usize);

    /// Takes the step that a point of height 1 determines, and pushes the `others` through it.
    fn step(&mut self, kernel: &Self::Point, others: &mut [Self::Point]);

    /// Takes all but the last of the steps that `point` determines. Returns its image, which has height 1.
    fn walk(&mut self, point: &Self::Point, height: usize) -> Self::Point {
        let mut points = [*point; MAX_DEPTH];
        let mut heights = [height; MAX_DEPTH];
        let mut top = 0;
        while heights[0] > 1 {
            while heights[top] > 1 {
                let levels = (heights[top] * Self::SPLIT / 100).max(1);
                points.copy_within(top..=top, top + 1);
                heights[top + 1] = heights[top] - levels;
                top += 1;
                self.descend(&mut points[top], levels);
            }
            let (others, kernel) = points.split_at_mut(top);
            self.step(&kernel[0], others);
            heights[..top].iter_mut().for_each(|height| *height -= 1);
            top -= 1;
        }
        points[0]
    }
}
