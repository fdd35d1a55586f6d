// Learns words from a file that has one utterance a line, with white space between its symbols. It needs JNA.
//
//     java -cp /usr/share/java/jna.jar examples/java/Segment.java examples/sample/phones.txt model=bigram

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.IntegerType;
import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

public class Segment {
    public static class SizeT extends IntegerType {
        public SizeT() { this(0); }
        public SizeT(long value) { super(Native.SIZE_T_SIZE, value, true); }
    }

    /** The calls of segue.h that this program uses. None takes a struct. */
    interface Segue extends Library {
        Segue API = Native.load("segue", Segue.class, Map.of(OPTION_STRING_ENCODING, "UTF-8"));
        int ERROR_SIZE = 256;

        String segue_error_message(Pointer error);
        int segue_config_new(PointerByReference config, Pointer error);
        int segue_config_set(Pointer config, String name, String value, Pointer error);
        int segue_config_wants_all_symbols_first(Pointer config, byte[] result, Pointer error);
        void segue_config_free(Pointer config);
        int segue_new(Pointer config, PointerByReference segmenter, Pointer error);
        int segue_symbol_add(Pointer segmenter, String name, short[] symbol, Pointer error);
        int segue_push_flat(Pointer segmenter, short[] symbols, SizeT length, int[] spans, float[] confidences,
                Pointer count, Pointer error);
        void segue_free(Pointer segmenter);
    }

    /** Finds words and learns from them. It is not thread-safe. */
    static final class Segmenter implements AutoCloseable {
        /** True for the published models, which depend on the size of the inventory. */
        final boolean wantsAllSymbolsFirst;
        private final Memory error = new Memory(Segue.ERROR_SIZE), count = new Memory(Native.SIZE_T_SIZE);
        private final PointerByReference handle = new PointerByReference();

        /** Takes options as NAME=VALUE, with the names of the command line. */
        Segmenter(List<String> options) {
            var config = new PointerByReference();
            checkStatus(Segue.API.segue_config_new(config, error));
            try {
                for (String option : options) {
                    String[] parts = option.split("=", 2);
                    checkStatus(Segue.API.segue_config_set(config.getValue(), parts[0], parts.length > 1 ? parts[1] : "", error));
                }
                var result = new byte[1];
                checkStatus(Segue.API.segue_config_wants_all_symbols_first(config.getValue(), result, error));
                wantsAllSymbolsFirst = result[0] != 0;
                checkStatus(Segue.API.segue_new(config.getValue(), handle, error));
            } finally {
                Segue.API.segue_config_free(config.getValue());
            }
        }

        /** Returns the index of each name, and adds the new names to the inventory. */
        short[] addSymbols(List<String> names) {
            short[] symbols = new short[names.size()], symbol = new short[1];
            for (int i = 0; i < symbols.length; i++) {
                checkStatus(Segue.API.segue_symbol_add(handle.getValue(), names.get(i), symbol, error));
                symbols[i] = symbol[0];
            }
            return symbols;
        }

        /** Learns from an utterance and returns its words. */
        List<String> push(List<String> names) {
            var spans = new int[2 * names.size()];
            checkStatus(Segue.API.segue_push_flat(
                    handle.getValue(), addSymbols(names), new SizeT(names.size()), spans, null, count, error));
            int wordCount = Native.SIZE_T_SIZE == 8 ? (int) count.getLong(0) : count.getInt(0);
            return IntStream.range(0, wordCount)
                    .mapToObj(i -> String.join("", names.subList(spans[2 * i], spans[2 * i + 1])))
                    .toList();
        }

        @Override
        public void close() {
            Segue.API.segue_free(handle.getValue());
            handle.setValue(null);
        }

        private void checkStatus(int status) {
            if (status != 0) throw new IllegalArgumentException(Segue.API.segue_error_message(error));
        }
    }

    public static void main(String[] arguments) throws IOException {
        if (arguments.length == 0) {
            System.err.println("usage: Segment FILE [OPTION=VALUE...]");
            System.exit(1);
        }
        List<List<String>> utterances = Files.readString(Path.of(arguments[0])).replaceFirst("^\uFEFF", "").lines()
                .map(line -> line.isBlank() ? List.<String>of() : List.of(line.strip().split("\\s+")))
                .toList();
        try (var output = new PrintWriter(System.out, false, UTF_8);
                var segmenter = new Segmenter(Arrays.asList(arguments).subList(1, arguments.length))) {
            if (segmenter.wantsAllSymbolsFirst) utterances.forEach(segmenter::addSymbols);
            for (List<String> names : utterances) output.println(String.join(" ", segmenter.push(names)));
        } catch (IllegalArgumentException error) {
            System.err.println(error.getMessage());
            System.exit(1);
        }
    }
}
