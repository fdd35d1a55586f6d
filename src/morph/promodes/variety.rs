//! Successor variety (Harris 1955): a morph is likely to end where many different letters can follow.

use crate::morph::spelling::Letter;
use crate::util::memory::{Buffer, Fallible};

/// For every gap of the words, which are sorted and distinct, whether the variety has a peak or a plateau there.
pub fn find_peaks(words: &[&[Letter]]) -> Fallible<Buffer<bool>> {
    // In a sorted list, a word shares all the trie nodes that it can with the word before it.
    let (mut varieties, mut nodes) = (Buffer::filled(1, 0_u32)?, Buffer::default());
    let (mut path, mut previous): (_, &[Letter]) = (Buffer::filled(1, 0)?, &[]);
    for &word in words {
        path.truncate(1 + word.iter().zip(previous).take_while(|(a, b)| a == b).count());
        while path.len() <= word.len() {
            varieties[path[path.len() - 1]] += 1;
            path.push(varieties.len())?;
            varieties.push(0)?;
        }
        // The end of a word is a successor too.
        varieties[path[word.len()]] += 1;
        nodes.extend(&path)?;
        previous = word;
    }
    let mut rest = &nodes[..];
    let paths = words.iter().filter_map(|word| rest.split_off(..=word.len()));
    let is_peak = |nodes: &[usize]| varieties[nodes[1]] >= varieties[nodes[0]].max(varieties[nodes[2]]);
    Buffer::collect(paths.flat_map(|path| path.windows(3).map(is_peak)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn variety_peaks_after_a_shared_stem() {
        let peaks = super::find_peaks(&[&[1, 2], &[1, 2, 3, 4], &[1, 2, 5]]).unwrap();
        assert_eq!(*peaks, [false, false, true, false, false, true]);
    }
}
