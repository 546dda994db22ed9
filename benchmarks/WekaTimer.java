import java.util.Arrays;
import weka.attributeSelection.ASEvaluation;
import weka.attributeSelection.AttributeEvaluator;
import weka.attributeSelection.BestFirst;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/** Reads lines of "file, evaluator, options..." split by tabs, and answers each with the best time and the result. */
public class WekaTimer {
    public static void main(String[] arguments) throws Exception {
        var clock = java.lang.management.ManagementFactory.getThreadMXBean();
        boolean cpu = Boolean.parseBoolean(arguments[0]);
        var input = new java.util.Scanner(System.in);
        while (input.hasNextLine()) {
            String[] words = input.nextLine().split("\t");
            Instances data = DataSource.read(words[0]);
            data.setClassIndex(data.numAttributes() - 1);
            double best = Double.MAX_VALUE, spent = 0;
            double[] result = null;
            while (spent < 1) {
                String[] options = Arrays.copyOfRange(words, 2, words.length);
                ASEvaluation evaluator = ASEvaluation.forName("weka.attributeSelection." + words[1], options);
                long start = cpu ? clock.getCurrentThreadCpuTime() : System.nanoTime();
                result = run(evaluator, data);
                double seconds = ((cpu ? clock.getCurrentThreadCpuTime() : System.nanoTime()) - start) / 1e9;
                best = Math.min(best, seconds);
                spent += seconds + 0.005;
            }
            System.out.println(best + " " + Arrays.toString(result).replaceAll("[\\[\\],]", ""));
        }
    }

    static double[] run(ASEvaluation evaluator, Instances data) throws Exception {
        evaluator.buildEvaluator(data);
        if (!(evaluator instanceof AttributeEvaluator)) {
            return Arrays.stream(evaluator.postProcess(new BestFirst().search(evaluator, data))).asDoubleStream().toArray();
        }
        double[] scores = new double[data.numAttributes() - 1];
        for (int j = 0; j < scores.length; j++) {
            scores[j] = ((AttributeEvaluator) evaluator).evaluateAttribute(j);
        }
        return scores;
    }
}
