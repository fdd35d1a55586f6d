// Segue for C++11 and later: handles that free themselves, vectors for buffers, and exceptions for statuses.
//
//     segue::Segmenter segmenter(segue::Config{{"memory-limit", "16M"}});
//     segue::Symbols symbols = {segmenter.symbol("HH"), segmenter.symbol("AY")};
//     for (const segue::Word &word : segmenter.push(symbols).words) use(word.start, word.end);
//
// segue.h describes each call, and the rules for threads. For a call that is not wrapped here, pass `get()` to
// `segue::call`. MIT OR Apache-2.0.
#ifndef SEGUE_HPP
#define SEGUE_HPP

#include "segue.h"

#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace segue {

using Symbol = segue_symbol;
using Symbols = std::vector<Symbol>;
using Word = segue_word;

// A failed call. `what()` names the cause.
class Error : public std::runtime_error {
  public:
    explicit Error(const segue_error &error) : std::runtime_error(error.message), status_(error.status) {}
    segue_status status() const noexcept { return status_; }

  private:
    segue_status status_;
};

// Calls a function of segue.h with all of its arguments but the last, and throws if it fails.
template <class Function, class... Arguments> void call(Function function, Arguments... arguments) {
    segue_error error;
    if (function(arguments..., &error) != SEGUE_OK) throw Error(error);
}

namespace detail {

template <class T, void (*Free)(T *)> class Handle {
  public:
    T *get() noexcept { return handle_.get(); }
    const T *get() const noexcept { return handle_.get(); }

  protected:
    explicit Handle(T *handle) noexcept : handle_(handle) {}

  private:
    struct Deleter {
        void operator()(T *handle) const noexcept { Free(handle); }
    };
    std::unique_ptr<T, Deleter> handle_;
};

// For a call with one output.
template <class T, class Function, class... Arguments> T get_output(Function function, Arguments... arguments) {
    T value{};
    call(function, arguments..., &value);
    return value;
}

// For a call with an output of variable size. It asks for the size first.
template <class T, class Function, class... Arguments>
std::vector<T> get_items(Function function, Arguments... arguments) {
    size_t size = 0;
    function(arguments..., nullptr, 0, &size, nullptr);
    std::vector<T> result(size);
    call(function, arguments..., result.data(), result.size(), &size);
    return result;
}

inline const char *to_c_string(const std::string &text) {
    if (text.find('\0') != std::string::npos)
        throw Error(segue_error{SEGUE_BAD_ARGUMENT, "the text contains a NUL character"});
    return text.c_str();
}

} // namespace detail

// The settings of a segmenter, by the names and values that the command line takes.
class Config : public detail::Handle<segue_config, segue_config_free> {
  public:
    Config() : Handle(detail::get_output<segue_config *>(segue_config_new)) {}
    Config(std::initializer_list<std::pair<std::string, std::string>> options) : Config() {
        for (const auto &option : options) set(option.first, option.second);
    }
    Config &set(const std::string &name, const std::string &value) {
        call(segue_config_set, get(), detail::to_c_string(name), detail::to_c_string(value));
        return *this;
    }
    Config &set_weights(const std::vector<uint8_t> &contents) {
        call(segue_config_set_weights, get(), contents.data(), contents.size());
        return *this;
    }
    bool wants_all_symbols_first() const {
        return detail::get_output<bool>(segue_config_wants_all_symbols_first, get());
    }
};

// A view of some symbols, with what is known of their word boundaries. It must not outlive its arguments.
struct Utterance : segue_utterance {
    Utterance(const Symbol *first, size_t count) : segue_utterance{first, count, nullptr, 0, 0} {}
    Utterance(const Symbols &sequence) : Utterance(sequence.data(), sequence.size()) {}
    // With SEGUE_UTTERANCE_SEGMENTED there are no other boundaries, and pushing it teaches its words.
    Utterance(const Symbols &sequence, const std::vector<uint32_t> &known_starts, uint32_t utterance_flags = 0)
        : segue_utterance{sequence.data(), sequence.size(), known_starts.data(), known_starts.size(), utterance_flags} {
    }
};

struct Segmentation {
    std::vector<Word> words;
    // For each symbol, the probability that a word starts at it, or -1 if none is given.
    std::vector<float> probabilities;
};

// Final words of a live utterance. Their spans index `symbols`, which start at `offset` in the utterance.
struct Committed {
    uint64_t offset;
    Symbols symbols;
    Segmentation segmentation;
};

// Alternative symbols with posteriors, for each slot of an utterance. A symbol may be SEGUE_EPSILON.
struct Network {
    Symbols symbols;
    std::vector<float> posteriors;
    std::vector<uint32_t> slot_ends;
    // From `from_ctc`: two numbers a slot, its first frame and one past its last.
    std::vector<uint32_t> frames;

    // `matrix` has a row of probabilities for each frame. `columns` has SEGUE_EPSILON for the blank.
    static Network from_ctc(const float *matrix, size_t frame_count, const Symbols &columns) {
        Network result;
        result.resize(frame_count);
        result.resize(detail::get_output<size_t>(segue_ctc_to_network, matrix, frame_count, columns.data(),
                                                 columns.size(), result.symbols.data(), result.posteriors.data(),
                                                 result.slot_ends.data(), result.frames.data()));
        return result;
    }
    void add_slot(std::initializer_list<std::pair<Symbol, float>> alternatives) {
        for (const auto &alternative : alternatives) {
            symbols.push_back(alternative.first);
            posteriors.push_back(alternative.second);
        }
        slot_ends.push_back(static_cast<uint32_t>(symbols.size()));
    }
    segue_network view() const {
        if (symbols.size() != posteriors.size())
            throw Error(segue_error{SEGUE_BAD_ARGUMENT, "symbols and posteriors differ in size"});
        return {symbols.data(), posteriors.data(), symbols.size(), slot_ends.data(), slot_ends.size()};
    }
    Symbols one_best() const {
        const segue_network network = view();
        return detail::get_items<Symbol>(segue_network_one_best, &network);
    }

  private:
    void resize(size_t slot_count) {
        symbols.resize(slot_count * SEGUE_CTC_ALTERNATIVES);
        posteriors.resize(symbols.size());
        slot_ends.resize(slot_count);
        frames.resize(2 * slot_count);
    }
};

struct Variant {
    Symbols symbols;
    uint64_t count;
    double probability;
};

// A word and its pronunciations, the canonical one first. `flags` is 0 or SEGUE_WORD_KNOWN.
struct WordIdentity {
    uint32_t id;
    uint64_t count;
    uint32_t flags;
    std::vector<Variant> variants;
};

struct LexiconEntry {
    Symbols symbols;
    uint64_t count;
};

// One thread's scratch space, for segmenting with a segmenter that others share.
class Workspace : public detail::Handle<segue_workspace, segue_workspace_free> {
    friend class Segmenter;
    explicit Workspace(segue_workspace *handle) : Handle(handle) {}

  public:
    std::vector<uint32_t> word_ids() const { return detail::get_items<uint32_t>(segue_workspace_word_ids, get()); }
};

class Segmenter : public detail::Handle<segue_segmenter, segue_free> {
  public:
    Segmenter() : Segmenter(Config()) {}
    explicit Segmenter(const Config &config) : Handle(detail::get_output<segue_segmenter *>(segue_new, config.get())) {}

    Symbol symbol(const std::string &name) {
        return detail::get_output<Symbol>(segue_symbol_add, get(), detail::to_c_string(name));
    }
    std::string name(Symbol symbol) const { return detail::get_items<char>(segue_symbol_name, get(), symbol).data(); }
    uint64_t statistic(uint32_t statistic_id) const {
        return detail::get_output<uint64_t>(segue_statistic, get(), statistic_id);
    }

    Segmentation push(const Utterance &utterance) {
        return get_answer(utterance.length, segue_push, get(), &utterance);
    }
    Segmentation segment(const Utterance &utterance) {
        return get_answer(utterance.length, segue_segment, get(), &utterance);
    }
    Segmentation revise(uint64_t number, const Utterance &utterance) {
        return get_answer(utterance.length, segue_revise, get(), number, &utterance);
    }
    Segmentation push_network(const Network &network) {
        const segue_network view = network.view();
        return get_answer(view.slot_count, segue_push_network, get(), &view);
    }
    Segmentation segment_network(const Network &network) {
        const segue_network view = network.view();
        return get_answer(view.slot_count, segue_segment_network, get(), &view);
    }
    // After `keep_word_ids`, `word_ids` gives the id of each word of the last answer.
    void keep_word_ids(size_t capacity = 0) { call(segue_keep_word_ids, get(), capacity); }
    std::vector<uint32_t> word_ids() const { return detail::get_items<uint32_t>(segue_word_ids, get()); }
    void seed_word(const Symbols &word, uint32_t count = 1) {
        call(segue_seed_word, get(), word.data(), word.size(), count);
    }

    Workspace workspace() const { return Workspace(detail::get_output<segue_workspace *>(segue_workspace_new, get())); }
    Segmentation segment(const Utterance &utterance, Workspace &scratch) const {
        return get_answer(utterance.length, segue_segment_with, get(), scratch.get(), &utterance);
    }

    void feed(const Symbols &symbols) { call(segue_feed, get(), symbols.data(), symbols.size()); }
    void feed_boundary() { call(segue_feed_boundary, get()); }
    Committed take_committed() {
        Committed result{0, detail::get_items<Symbol>(segue_fed, get()), {}};
        result.symbols.resize(static_cast<size_t>(statistic(SEGUE_STAT_COMMITTED_SYMBOLS)));
        result.segmentation = get_answer(result.symbols.size(), segue_take_committed, get(), &result.offset);
        return result;
    }
    Segmentation partial() { return get_answer(get_fed_count(), segue_partial, get()); }
    Segmentation end_utterance() { return get_answer(get_fed_count(), segue_end_utterance, get()); }
    void set_live_learning(bool learns) { call(segue_set_live_learning, get(), learns); }
    void cancel_utterance() { call(segue_cancel_utterance, get()); }
    // These two return how many steps or sweeps are left.
    uint32_t rejuvenate(uint32_t steps) { return detail::get_output<uint32_t>(segue_rejuvenate, get(), steps); }
    uint32_t sweep() { return detail::get_output<uint32_t>(segue_sweep, get()); }

    std::vector<LexiconEntry> lexicon() const {
        segue_lexicon *list = nullptr;
        size_t count = 0;
        call(segue_lexicon_new, get(), &list, &count);
        std::unique_ptr<segue_lexicon, void (*)(segue_lexicon *)> owner(list, segue_lexicon_free);
        std::vector<LexiconEntry> entries(count);
        for (size_t i = 0; i < count; i++) {
            entries[i].symbols =
                detail::get_items<Symbol>([&](Symbol *symbols, size_t capacity, size_t *size, segue_error *error) {
                    return segue_lexicon_entry(list, i, symbols, capacity, size, &entries[i].count, error);
                });
        }
        return entries;
    }

    std::vector<WordIdentity> identities() const {
        segue_identities *list = nullptr;
        std::vector<WordIdentity> entries(detail::get_output<size_t>(segue_identities_new, get(), &list));
        std::unique_ptr<segue_identities, void (*)(segue_identities *)> owner(list, segue_identities_free);
        for (size_t i = 0; i < entries.size(); i++) {
            WordIdentity &entry = entries[i];
            entry.variants.resize(
                detail::get_output<size_t>(segue_identities_entry, list, i, &entry.id, &entry.count, &entry.flags));
            for (size_t j = 0; j < entry.variants.size(); j++) {
                Variant &variant = entry.variants[j];
                variant.symbols =
                    detail::get_items<Symbol>([&](Symbol *symbols, size_t capacity, size_t *size, segue_error *error) {
                        return segue_identities_variant(list, i, j, symbols, capacity, size, &variant.count,
                                                        &variant.probability, error);
                    });
            }
        }
        return entries;
    }

    std::vector<uint8_t> save() const { return detail::get_items<uint8_t>(segue_save, get()); }
    static Segmenter load(const std::vector<uint8_t> &snapshot) {
        return Segmenter(detail::get_output<segue_segmenter *>(segue_load, snapshot.data(), snapshot.size()));
    }

  private:
    explicit Segmenter(segue_segmenter *handle) : Handle(handle) {}
    size_t get_fed_count() const { return static_cast<size_t>(statistic(SEGUE_STAT_FED)); }

    template <class Function, class... Arguments>
    static Segmentation get_answer(size_t length, Function function, Arguments... arguments) {
        Segmentation result{std::vector<Word>(length), std::vector<float>(length)};
        segue_answer buffer{result.words.data(), result.probabilities.data(), length, 0};
        call(function, arguments..., &buffer);
        result.words.resize(buffer.count);
        return result;
    }
};

} // namespace segue

#endif
