// Uses every part of segue.hpp.
#undef NDEBUG
#include <cassert>
#include <segue.hpp>
#include <thread>

template <class Call> static bool throws_error(segue_status status, const std::string &phrase, Call call) {
    try {
        call();
    } catch (const segue::Error &error) {
        return error.status() == status && std::string(error.what()).find(phrase) != std::string::npos;
    }
    return false;
}

static void test_speech_calls() {
    segue::Segmenter segmenter(segue::Config{{"model", "unigram"}, {"word-ids", "true"}});
    const segue::Symbols hi = {segmenter.symbol("h"), segmenter.symbol("i")};
    segmenter.keep_word_ids();
    segmenter.seed_word(hi, 3);
    const float frames[] = {.1f, .8f, .1f, .9f, .1f, 0, 0, .3f, .7f};
    segue::Network network = segue::Network::from_ctc(frames, 3, {SEGUE_EPSILON, hi[0], hi[1]});
    assert(network.one_best() == hi && network.frames == (std::vector<uint32_t>{0, 1, 2, 3}));
    network.add_slot({{SEGUE_EPSILON, .6f}, {hi[0], .4f}});
    assert(segmenter.push_network(network).words.at(0).flags == SEGUE_WORD_KNOWN);
    assert(segmenter.segment_network(network).words.size() == 1);
    const segue::WordIdentity identity = segmenter.identities().at(0);
    assert(identity.variants.at(0).symbols == hi && segmenter.word_ids() == std::vector<uint32_t>{identity.id});
    segue::Workspace workspace = segmenter.workspace();
    segmenter.segment(hi, workspace);
    assert(workspace.word_ids() == segmenter.word_ids());

    for (uint64_t offset = 0; offset < 6; offset += 3) {
        segmenter.feed({hi[0]});
        segmenter.feed_boundary();
        segmenter.feed({hi[1], segmenter.symbol("SIL")});
        const segue::Committed committed = segmenter.take_committed();
        assert(committed.offset == offset && committed.symbols.size() == 3 && committed.segmentation.words.size() == 2);
    }
    assert(throws_error(SEGUE_BAD_CONFIG, "weights",
                        [] { segue::Segmenter(segue::Config{{"model", "unigram"}}.set_weights({1})); }));
}

int main() {
    test_speech_calls();
    segue::Segmenter first(segue::Config{{"model", "unigram"}, {"confidence", "true"}});
    auto encode_letters = [&](const std::string &text) {
        segue::Symbols symbols;
        for (char letter : text) symbols.push_back(first.symbol({letter}));
        return symbols;
    };
    const segue::Symbols look = encode_letters("look"), both = encode_letters("doggylook"),
                         kitty = encode_letters("kitty");
    first.seed_word(look, 3);
    assert(first.push({both, {5}, SEGUE_UTTERANCE_SEGMENTED}).words.size() == 2);
    assert(first.push(segue::Symbols()).words.empty());

    segue::Segmenter moved = std::move(first);
    segue::Segmenter segmenter = segue::Segmenter::load(moved.save());
    const segue::Segmentation result = segmenter.segment(both);
    assert(result.words.size() == 2 && result.words[1].start == 5 && result.probabilities[5] > 0.5f);
    assert(segmenter.revise(3, both).words.size() == 2);
    const std::vector<segue::LexiconEntry> lexicon = segmenter.lexicon();
    assert(lexicon.size() == 2 && lexicon[0].symbols == look && lexicon[0].count == 4);
    assert(segmenter.name(look[0]) == "l");

    std::thread([&] {
        segue::Workspace workspace = segmenter.workspace();
        assert(segmenter.segment(both, workspace).words.size() == 2);
    }).join();

    segmenter.feed(kitty);
    segmenter.cancel_utterance();
    segmenter.feed(look);
    assert(segmenter.partial().words.size() == 1);
    segmenter.feed(both);
    assert(segmenter.end_utterance().words.size() == 3);
    assert(segmenter.rejuvenate(1) == 0 && segmenter.sweep() == 0 && segmenter.statistic(SEGUE_STAT_UTTERANCES) == 6);

    assert(throws_error(SEGUE_BAD_CONFIG, "color", [] { segue::Config().set("color", "red"); }));
    assert(throws_error(SEGUE_BAD_SYMBOL, "999", [&] { segmenter.push(segue::Symbols{999}); }));
    assert(throws_error(SEGUE_BAD_SYMBOL, "999", [&] { segmenter.name(999); }));
    assert(throws_error(SEGUE_BAD_ARGUMENT, "NUL", [&] { segmenter.symbol({'a', '\0', 'b'}); }));
    assert(throws_error(SEGUE_BAD_ARGUMENT, "NULL", [&] { first.save(); }));
    assert(throws_error(SEGUE_BAD_SNAPSHOT, "snapshot", [] { segue::Segmenter::load({1, 2, 3}); }));
}
